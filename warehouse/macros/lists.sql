{# One row for each whole number from 1 to `last`, which is at least 1. Once in a select list. #}
{% macro each_number(last) -%}
    {{ adapter.dispatch('each_number', 'proxygap')(last) }}
{%- endmacro %}

{% macro default__each_number(last) -%}
    unnest(generate_series(1, {{ last }}))
{%- endmacro %}

{% macro spark__each_number(last) -%}
    explode(sequence(1, {{ last }}))
{%- endmacro %}

{# The item at a place counted from 1, and NULL past the end. #}
{% macro item(list, place) -%}
    {{ adapter.dispatch('item', 'proxygap')(list, place) }}
{%- endmacro %}

{% macro default__item(list, place) -%}
    {{ list }}[{{ place }}]
{%- endmacro %}

{% macro spark__item(list, place) -%}
    try_element_at({{ list }}, cast({{ place }} as int))
{%- endmacro %}

{% macro list_size(list) -%}
    {{ adapter.dispatch('list_size', 'proxygap')(list) }}
{%- endmacro %}

{% macro default__list_size(list) -%}
    len({{ list }})
{%- endmacro %}

{% macro spark__list_size(list) -%}
    size({{ list }})
{%- endmacro %}
