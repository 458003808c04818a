{# Marks the filter on `int_checkpoints` that `by_checkpoint` narrows to those still to compute. #}
{% macro is_pending() -%}
    true /* pending */
{%- endmacro %}
