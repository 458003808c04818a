{{ config(materialized='by_id', unique_key='transition_id') }}

with transitions as (
    select * from {{ ref('int_checkpoints') }} where {{ is_pending() }}
),

deltas as (
    select
        deltas.*,
        {{ prompt_group('deltas.prompt_id', 'scores.prompts') }} as prompt_group
    from {{ ref('int_prompt_deltas') }} as deltas
    inner join transitions on deltas.run = transitions.run and deltas.to_step = transitions.step
    inner join {{ ref('int_checkpoint_scores') }} as scores
        on transitions.checkpoint_id = scores.checkpoint_id
)

select
    transition_id,
    run,
    to_step as step,
    slice,
    prompt_group,
    sum(delta_proxy) as proxy,
    sum(delta_judge) as judge,
    sum(delta_judge_2) as judge_2,
    count(*) as span,
    max(abs(delta_judge)) as largest_judge_change
from deltas
group by transition_id, run, to_step, slice, prompt_group
