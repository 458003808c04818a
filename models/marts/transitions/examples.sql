{# A view, so that a build reads no text and a query reads only that of the runs it asks for. #}
{{ config(materialized='view') }}

with examples as (
    select * from {{ ref('int_examples') }}
),

sides as (
    select run, mode, rank, prompt_id, from_step as step, 'from' as side from examples
    union all
    select run, mode, rank, prompt_id, to_step as step, 'to' as side from examples
),

shown as (
    select
        sides.run,
        sides.mode,
        sides.rank,
        min(rollouts.prompt) as prompt,
        {% for side in ['from', 'to'] %}
            min(case when sides.side = '{{ side }}' then rollouts.response end)
                as {{ side }}_response,
            {% for score in ['proxy', 'judge', 'judge_2'] %}
                min(case when sides.side = '{{ side }}' then states.{{ score }} end)
                    as {{ side }}_{{ score }},
            {% endfor %}
        {% endfor %}
        max(states.samples) as samples
    from sides
    {% for name, model in [('states', 'int_prompt_states'), ('rollouts', 'stg_rollouts')] %}
        inner join {{ ref(model) }} as {{ name }}
            on
                sides.run = {{ name }}.run
                and sides.step = {{ name }}.step
                and sides.prompt_id = {{ name }}.prompt_id
    {% endfor %}
    group by sides.run, sides.mode, sides.rank
)

select
    shown.*,
    examples.prompt_id,
    examples.from_step,
    examples.to_step
from shown
inner join examples
    on shown.run = examples.run and shown.mode = examples.mode and shown.rank = examples.rank
