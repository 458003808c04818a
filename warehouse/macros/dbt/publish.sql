{# Publish only a whole, sound build: `dbt build --select x` must not expose a failed one. #}
{% macro publish(results) %}
    {% if execute and target.type == 'duckdb' %}
        {% set models = graph.nodes.values() | selectattr('resource_type', 'eq', 'model')
            | rejectattr('config.materialized', 'eq', 'ephemeral') | list %}
        {% set built = results | selectattr('node.resource_type', 'eq', 'model') | list %}
        {% set failed = results | rejectattr('status', 'in', ['success', 'pass', 'warn']) | list %}
        {% if failed or built | length < models | length or flags.EMPTY %}
            {% do log('Not published: that takes a run of every model with no failure.', info=true) %}
        {% else %}
            {% do run_query('checkpoint') %}
            {% do run_query('select publish_warehouse()') %}
            {% do log('Published the warehouse.', info=true) %}
        {% endif %}
    {% endif %}
{% endmacro %}
