{# A number in [0, 1) that depends on the text alone, and is the same in every engine. #}
{% macro hash_fraction(text) -%}
    ({{ adapter.dispatch('from_hex', 'proxygap')('substr(md5(' ~ text ~ '), 1, 8)') }} / 4294967296e0)
{%- endmacro %}

{% macro default__from_hex(digits) -%}
    cast('0x' || {{ digits }} as bigint)
{%- endmacro %}

{% macro spark__from_hex(digits) -%}
    cast(conv({{ digits }}, 16, 10) as bigint)
{%- endmacro %}

{# A lake table's rows at a few checkpoints. As a semi-join, it skips the other row groups. #}
{% macro at_checkpoints(table, checkpoints) -%}
    select * from {{ table }}
    where (run, step) in (select wanted.run, wanted.step from {{ checkpoints }} as wanted)
{%- endmacro %}
