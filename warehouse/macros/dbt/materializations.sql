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

{#
    An incremental table whose rows each derive from one checkpoint (`unique_key='checkpoint_id'`)
    or from one and its predecessor (`'transition_id'`). Those ids change with the data behind them,
    so stale rows are the ones whose id is gone. New ones are added a slice at a time, which bounds
    memory. Such a model must not depend on a dbt variable.
#}
{% materialization by_checkpoint, adapter='duckdb' %}
    {% set relation = this.incorporate(type='table') %}
    {% set id = config.require('unique_key') %}
    {% set checkpoints = this.replace_path(identifier='int_checkpoints') %}
    {% set rollouts_per_slice = 500000 %}

    {% call statement('main', auto_begin=false) %}
        {% if load_cached_relation(this) and not should_full_refresh() %}
            delete from {{ relation }}
            where {{ id }} not in (select {{ id }} from {{ checkpoints }} where {{ id }} is not null)
        {% else %}
            create or replace table {{ relation }} as {{ sql | replace(is_pending(), 'false') }}
        {% endif %}
    {% endcall %}

    {% set slices %}
        select string_agg({{ id }}, ', ') as ids
        from (
            select {{ id }}, sum(rollouts) over (order by run, step) // {{ rollouts_per_slice }} as slice
            from {{ checkpoints }}
            where {{ id }} not in (select distinct {{ id }} from {{ relation }}) and {{ id }} is not null
        )
        group by slice
        order by slice
    {% endset %}
    {% for slice in run_query(slices) %}
        {% call statement('insert', auto_begin=false) %}
            insert into {{ relation }}
            {{ sql | replace(is_pending(), id ~ ' in (select unnest([' ~ slice.ids ~ ']))') }}
        {% endcall %}
    {% endfor %}
    {{ return({'relations': [relation]}) }}
{% endmaterialization %}

{% materialization by_checkpoint, adapter='spark' %}
    {{ return(materialization_table_spark()) }}
{% endmaterialization %}
