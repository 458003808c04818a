proxygap:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: "{{ env_var('PROXYGAP_HOME', '') or 'proxygap-data' }}/build/warehouse.duckdb"
      threads: 2 # dbt renders one model while DuckDB runs another, on every core
      config_options:
        autoinstall_known_extensions: false
        memory_limit: "{{ env_var('PROXYGAP_MEMORY', '1200MB') }}"
        # Freeing memory between queries and merging fresh row groups would cost a fifth of a build.
        allocator_flush_threshold: 1GB
        checkpoint_threshold: 256MB
        max_vacuum_tasks: 0
      plugins:
        - module: proxygap.expectations.dbt_plugin
    # `proxygap build --target spark` prepares the session and this schema. See docs/spark.md.
    spark:
      type: spark
      method: session
      host: unused
      schema: "{{ env_var('PROXYGAP_SPARK_SCHEMA') }}"
      threads: 4
