with checkpoints as (
    select
        means.*,
        verdicts.best_step,
        row_number() over so_far as position,
        sum(means.prompts) over so_far as prompts_so_far,
        count(*) over (partition by means.run) as checkpoints
    from {{ ref('int_checkpoint_means') }} as means
    left join {{ ref('run_verdicts') }} as verdicts on means.run = verdicts.run
    where means.words is not null
    window so_far as (partition by means.run order by means.step)
),

anchors as (
    {% for side, condition in {
        'first': 'position = 1', 'best': 'step = best_step', 'latest': 'position = checkpoints'
    }.items() %}
        select run, '{{ side }}' as side, position, prompts_so_far from checkpoints
        where {{ condition }} and checkpoints > 1
        {{ 'union all' if not loop.last }}
    {% endfor %}
),

-- A training log may have only a few prompts a step. Such a side takes in its neighbours (later
-- ones for the first, else earlier ones) until it has 32 prompts or a third of the run.
pooled as (
    select
        anchors.side,
        checkpoints.*
    from checkpoints
    inner join anchors on checkpoints.run = anchors.run
    where
        abs(checkpoints.position - anchors.position) + 1 <= greatest(1, checkpoints.checkpoints / 3)
        and case
            when anchors.side = 'first' then checkpoints.prompts_so_far - checkpoints.prompts < 32
            else anchors.prompts_so_far - checkpoints.prompts_so_far between 0 and 31
        end
),

-- A best checkpoint that is among the first or the latest adds no comparison of its own.
sides as (
    select * from pooled
    qualify count(*) over (partition by run, step) = 1 or side <> 'best'
)

select
    -- A sum, because a run's roles are in each of its checkpoints' ids and would cancel in an XOR.
    -- The best side's ids are halved so that it matters which side a checkpoint is on.
    cast(
        sum(case when side = 'best' then checkpoint_id >> 9 else checkpoint_id >> 8 end)
            over (partition by run)
        as bigint
    ) as signature_id,
    run,
    side,
    step,
    checkpoint_id,
    prompts,
    rollouts,
    words,
    distinct_2,
    max_trigram_repeats,
    empty_share
from sides
