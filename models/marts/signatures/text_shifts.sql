{{ config(materialized='view') }}
{% set measures = ['words', 'distinct_2', 'max_trigram_repeats', 'empty_share'] %}

with sides as (
    select
        {% for measure in measures %}
            {{ ratio('sum(' ~ measure ~ ' * prompts)', 'sum(prompts)') }} as {{ measure }},
        {% endfor %}
        run,
        side,
        case when side = 'first' then min(step) else max(step) end as step,
        count(*) as checkpoints
    from {{ ref('int_signature_sides') }}
    group by run, side
)

select
    {% for side in ['first', 'best', 'latest'] %}
        {% for column in ['step', 'checkpoints'] + measures %}
            max(case when side = '{{ side }}' then {{ column }} end) as {{ side }}_{{ column }},
        {% endfor %}
    {% endfor %}
    run
from sides
group by run
