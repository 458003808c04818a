{# Without the database's name, views still work in a copy of the file that has another name. #}
{% macro ref(model) -%}
    {{ return(builtins.ref(model).include(database=false)) }}
{%- endmacro %}

{% macro source(source_name, table_name) -%}
    {{ return(builtins.source(source_name, table_name).include(database=false)) }}
{%- endmacro %}
