{{ config(materialized='by_checkpoint', unique_key='transition_id') }}

with transitions as (
    select * from {{ ref('int_checkpoints') }} where {{ is_pending() }}
),

sides as (
    select transition_id, run, step from transitions
    where transition_id is not null
    union all
    select transition_id, run, previous_step as step from transitions
),

prompts as (
    select
        sides.transition_id,
        {% for role in ['proxy', 'judge', 'judge_2'] %}
            min(states.{{ role }}_scorer_id) <> max(states.{{ role }}_scorer_id)
                as {{ role }}_changed,
        {% endfor %}
        count(*) as sides_seen
    from {{ ref('int_prompt_states') }} as states
    inner join sides on states.run = sides.run and states.step = sides.step
    group by sides.transition_id, states.prompt_id
)

select
    transition_id,
    {% for role in ['proxy', 'judge', 'judge_2'] %}
        {{ count_where(role ~ '_changed') }} as {{ role }}_changed_prompts,
    {% endfor %}
    count(*) as prompts,
    {{ count_where('sides_seen = 2') }} as recurring_prompts
from prompts
group by transition_id
