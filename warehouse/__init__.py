"""The workspace, the lake, the dbt build and read access to its result."""
