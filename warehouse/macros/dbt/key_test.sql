{# The model's grain: `columns` never repeat, and are never NULL unless listed in `nullable`. #}
{% test key(model, columns, nullable=[]) %}
    select {{ columns | join(', ') }}
    from {{ model }}
    group by {{ columns | join(', ') }}
    having
        count(*) > 1
        {%- for column in columns if column not in nullable %} or {{ column }} is null{% endfor %}
{% endtest %}
