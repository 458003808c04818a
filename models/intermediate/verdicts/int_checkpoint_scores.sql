{{ config(materialized='by_id', unique_key='checkpoint_id') }}
{% set judged = 'filter (where states.proxy is not null and states.judge is not null)' %}

with checkpoints as (
    select * from {{ ref('int_checkpoints') }} where {{ is_pending() }}
)

select
    checkpoints.checkpoint_id,
    checkpoints.run,
    checkpoints.step,
    {% for role in ['proxy', 'judge', 'judge_2'] %}
        avg(states.{{ role }}) {{ judged }} as {{ role }}_mean,
        var_pop(states.{{ role }}) {{ judged }} as {{ role }}_variance,
        min(states.{{ role }}_scorer_id) as {{ role }}_scorer_id,
    {% endfor %}
    covar_pop(states.proxy, states.judge) as covariance,
    max(abs(abs(states.proxy) - abs(states.judge))) as widest_gap,
    count(*) {{ judged }} as prompts
from {{ ref('int_prompt_states') }} as states
inner join checkpoints on states.run = checkpoints.run and states.step = checkpoints.step
group by checkpoints.checkpoint_id, checkpoints.run, checkpoints.step
