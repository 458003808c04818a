{# A whole number of so many hex digits that depends on the text alone, in every engine. #}
{% macro hash_number(text, digits) -%}
    {{ adapter.dispatch('from_hex', 'proxygap')('substr(md5(' ~ text ~ '), 1, ' ~ digits ~ ')') }}
{%- endmacro %}

{# The same, scaled to [0, 1). #}
{% macro hash_fraction(text) -%}
    ({{ hash_number(text, 8) }} / 4294967296e0)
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
