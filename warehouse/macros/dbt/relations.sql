{# Without the database's name, views still work in a copy of the file that has another name. #}
{% macro ref(model) -%}
    {{ return(builtins.ref(model).include(database=false)) }}
{%- endmacro %}

{# A cluster is shared, so there the lake's views sit in the build's own schema. #}
{% macro source(source_name, table_name) -%}
    {% set relation = builtins.source(source_name, table_name).include(database=false) %}
    {% if target.type == 'spark' %}
        {% set relation = relation.replace_path(schema=target.schema, identifier='lake_' ~ table_name) %}
    {% endif %}
    {{ return(relation) }}
{%- endmacro %}
