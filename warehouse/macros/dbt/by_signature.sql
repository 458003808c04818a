{#
    An incremental table whose rows each derive from the checkpoints that one run's signature
    compares. `signature_id` changes with the choice of checkpoints and with their data, so a build
    reads text only for the runs where it did, a slice of them at a time.
#}
{% materialization by_signature, adapter='duckdb' %}
    {% set relation = this.incorporate(type='table') %}
    {% set sides = this.replace_path(identifier='int_signature_sides') %}
    {% set responses_per_slice = 30000 %}

    {% call statement('main', auto_begin=false) %}
        {% if load_cached_relation(this) and not should_full_refresh() %}
            delete from {{ relation }} where signature_id not in (select signature_id from {{ sides }})
        {% else %}
            create or replace table {{ relation }} as {{ sql | replace(is_pending(), 'false') }}
        {% endif %}
    {% endcall %}

    {% set slices %}
        select string_agg(signature_id, ', ') as ids
        from (
            select
                signature_id,
                sum(sum(least(rollouts, 200))) over (order by run) // {{ responses_per_slice }} as slice
            from {{ sides }}
            where signature_id not in (select distinct signature_id from {{ relation }})
            group by signature_id, run
        )
        group by slice
    {% endset %}
    {% for slice in run_query(slices) %}
        {% call statement('insert', auto_begin=false) %}
            insert into {{ relation }}
            {{ sql | replace(is_pending(), 'signature_id in (select unnest([' ~ slice.ids ~ ']))') }}
        {% endcall %}
    {% endfor %}
    {{ return({'relations': [relation]}) }}
{% endmaterialization %}

{% materialization by_signature, adapter='spark' %}
    {{ return(materialization_table_spark()) }}
{% endmaterialization %}
