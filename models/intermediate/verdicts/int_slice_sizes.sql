{{ config(materialized='by_id', unique_key='checkpoint_id') }}

with checkpoints as (
    select * from {{ ref('int_checkpoints') }} where {{ is_pending() }}
)

select
    checkpoints.checkpoint_id,
    checkpoints.run,
    states.slice,
    count(*) as prompts
from {{ ref('int_prompt_states') }} as states
inner join checkpoints on states.run = checkpoints.run and states.step = checkpoints.step
group by checkpoints.checkpoint_id, checkpoints.run, states.slice
