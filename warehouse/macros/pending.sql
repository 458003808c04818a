{# Marks the filter that `by_id` narrows to the ids that are still to compute. #}
{% macro is_pending() -%}
    true /* pending */
{%- endmacro %}

{% macro pending_runs() -%}
    select distinct run, run_analysis_id from {{ ref('int_checkpoints') }} where {{ is_pending() }}
{%- endmacro %}

{# The row transitions that are still to compute, with one of their checkpoint's ids. #}
{% macro pending_transitions(id) -%}
    select checkpoints.{{ id }}, transitions.*
    from {{ ref('row_transitions') }} as transitions
    inner join (select * from {{ ref('int_checkpoints') }} where {{ is_pending() }}) as checkpoints
        on transitions.run = checkpoints.run and transitions.to_step = checkpoints.step
{%- endmacro %}
