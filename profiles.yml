proxygap:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: "{{ env_var('PROXYGAP_HOME', '') or 'proxygap-data' }}/build/warehouse.duckdb"
      threads: 1 # DuckDB spreads each query over every core
      config_options:
        autoinstall_known_extensions: false
        memory_limit: "{{ env_var('PROXYGAP_MEMORY', '1200MB') }}"
      plugins:
        - module: proxygap.expectations.dbt_plugin
    # `proxygap build --target spark` prepares the session and this schema. See docs/spark.md.
    spark:
      type: spark
      method: session
      host: unused
      schema: "{{ env_var('PROXYGAP_SPARK_SCHEMA') }}"
      threads: 4
