{# A number as a double. Both engines would read a bare 0.1 as a decimal. #}
{% macro as_double(value) -%}
    cast({{ value }} as double)
{%- endmacro %}

{# Division that gives NULL for a zero divisor, where Spark would raise and DuckDB give NaN. #}
{% macro ratio(numerator, denominator) -%}
    (cast({{ numerator }} as double) / nullif({{ denominator }}, 0))
{%- endmacro %}

{# Counts that are plain 64-bit integers, and 0 rather than NULL over no rows. #}
{% macro count_where(condition) -%}
    count(*) filter (where {{ condition }})
{%- endmacro %}

{% macro total(counts) -%}
    cast(coalesce(sum({{ counts }}), 0) as bigint)
{%- endmacro %}

{% macro xor(left, right) -%}
    (({{ left }} | {{ right }}) - ({{ left }} & {{ right }}))
{%- endmacro %}

{% macro quoted(text) -%}
    {{ adapter.dispatch('quoted', 'proxygap')(text | string) }}
{%- endmacro %}

{% macro default__quoted(text) -%}
    '{{ text | replace("'", "''") }}'
{%- endmacro %}

{% macro spark__quoted(text) -%}
    '{{ text | replace("\\", "\\\\") | replace("'", "\\'") }}'
{%- endmacro %}

{# Aggregate: the nth largest value, or the smallest if there are fewer. #}
{% macro nth_largest(value, n) -%}
    {{ adapter.dispatch('nth_largest', 'proxygap')(value, n) }}
{%- endmacro %}

{% macro default__nth_largest(value, n) -%}
    list_min(max({{ value }}, {{ n }}))
{%- endmacro %}

{% macro spark__nth_largest(value, n) -%}
    array_min(slice(sort_array(collect_list({{ value }}), false), 1, {{ n }}))
{%- endmacro %}
