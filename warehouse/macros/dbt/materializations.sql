{# Nobody reads the private database, so tables and views need no swap through a backup name. #}
{% macro replace_relation(kind) %}
    {% set relation = this.incorporate(type=kind) %}
    {% set existing = load_cached_relation(this) %}
    {% if existing and existing.type != kind %}{% do adapter.drop_relation(existing) %}{% endif %}
    {% call statement('main', auto_begin=false) %}
        create or replace {{ kind }} {{ relation }} as {{ sql }}
    {% endcall %}
    {{ return({'relations': [relation]}) }}
{% endmacro %}

{% materialization table, adapter='duckdb' %}
    {{ return(replace_relation('table')) }}
{% endmaterialization %}

{% materialization view, adapter='duckdb' %}
    {{ return(replace_relation('view')) }}
{% endmaterialization %}
