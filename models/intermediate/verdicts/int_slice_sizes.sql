{{ config(materialized='by_id', unique_key='checkpoint_id') }}

with checkpoints as (
    select * from {{ ref('int_checkpoints') }} where {{ is_pending() }}
),

sizes as (
    select run, step, slice, count(*) as prompts
    from ({{ at_checkpoints(ref('int_prompt_states'), 'checkpoints') }}) as states
    group by run, step, slice
)

select
    checkpoints.checkpoint_id,
    sizes.run,
    sizes.slice,
    sizes.prompts
from sizes
inner join checkpoints on sizes.run = checkpoints.run and sizes.step = checkpoints.step
