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
