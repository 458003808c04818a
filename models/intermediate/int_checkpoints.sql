with parts as (
    select * from {{ ref('stg_parts') }}
    where kind in ('rollouts', 'scores', 'scorers', 'roles')
),

steps as (
    select
        run,
        step,
        {{ total("case when kind = 'rollouts' then row_count end") }} as rollouts,
        bit_xor(part_id) as content_id
    from parts
    group by run, step
),

-- Part ids are random, so their XOR changes whenever anything behind the checkpoint does.
checkpoints as (
    select
        steps.run,
        steps.step,
        steps.rollouts,
        {{ xor('steps.content_id', 'coalesce(whole_run.content_id, 0)') }} as checkpoint_id
    from steps
    left join steps as whole_run on steps.run = whole_run.run and whole_run.step is null
    where steps.rollouts > 0
),

ordered as (
    select
        *,
        row_number() over (partition by run order by step) as position,
        lag(step) over (partition by run order by step) as previous_step,
        lag(checkpoint_id) over (partition by run order by step) as previous_id
    from checkpoints
)

select
    *,
    checkpoint_id + previous_id as transition_id
from ordered
