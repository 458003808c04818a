{#
    An incremental table whose rows each derive from what one id stands for. `unique_key` names the
    id: `signature_id` of `int_signature_sides`, or one of those in `int_checkpoints`. An id changes
    with everything behind it, so stale rows are the ones whose id is gone. New ones are added a
    slice at a time, which bounds memory. A `heavy` model does much work on few rows of a
    checkpoint, so its slices are smaller.
#}
{% materialization by_id, adapter='duckdb' %}
    {% set relation = this.incorporate(type='table') %}
    {% set id = config.require('unique_key') %}
    {% set model_name = 'int_signature_sides' if id == 'signature_id' else 'int_checkpoints' %}
    {% set rows, rows_per_slice = (
        ('least(rollouts, 200)', 30000) if model.config.meta.get('heavy') else ('rollouts', 500000)
    ) %}
    {% set current = this.replace_path(identifier=model_name) ~ ' where ' ~ id ~ ' is not null' %}

    {% call statement('main', auto_begin=false) %}
        {% if load_cached_relation(this) and not should_full_refresh() %}
            delete from {{ relation }} where {{ id }} not in (select {{ id }} from {{ current }})
        {% else %}
            create or replace table {{ relation }} as {{ sql | replace(is_pending(), 'false') }}
        {% endif %}
    {% endcall %}

    {% set slices %}
        select string_agg({{ id }}, ', ') as ids
        from (
            select {{ id }}, sum(sum({{ rows }})) over (order by min(run), min(step)) as rows_so_far
            from {{ current }} and {{ id }} not in (select distinct {{ id }} from {{ relation }})
            group by {{ id }}
        )
        group by (rows_so_far - 1) // {{ rows_per_slice }}
        order by min(rows_so_far)
    {% endset %}
    {% for slice in run_query(slices) %}
        {% call statement('insert', auto_begin=false) %}
            insert into {{ relation }}
            {{ sql | replace(is_pending(), id ~ ' in (select unnest([' ~ slice.ids ~ ']))') }}
        {% endcall %}
    {% endfor %}
    {{ return({'relations': [relation]}) }}
{% endmaterialization %}

{% materialization by_id, adapter='spark' %}
    {{ return(materialization_table_spark()) }}
{% endmaterialization %}
