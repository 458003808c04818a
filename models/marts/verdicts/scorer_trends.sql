with scores as (
    select
        prompt_groups.*,
        checkpoints.step,
        checkpoints.position
    from {{ ref('int_scorer_groups') }} as prompt_groups
    inner join {{ ref('int_checkpoints') }} as checkpoints
        on prompt_groups.checkpoint_id = checkpoints.checkpoint_id
),

means as (
    select scorer_id, step, position, sum(score * weight) / sum(weight) as mean
    from scores
    group by scorer_id, step, position
),

ends as (
    select
        scorer_id,
        min(step) as first_step,
        max(step) as last_step,
        min_by(mean, step) as first_mean,
        max_by(mean, step) as last_mean,
        max(position) - min(position) as length
    from means
    group by scorer_id
),

by_group as (
    select
        scorer_id,
        regr_sxy(score, position) as comoment,
        regr_sxx(score, position) as squares
    from scores
    group by scorer_id, prompt_group
),

slopes as (
    select
        scorer_id,
        {{ ratio('sum(comoment)', 'sum(squares)') }} as slope,
        {{ ratio_margin('comoment', 'squares') }} as margin
    from by_group
    group by scorer_id
),

roles as (
    -- `proxy` sorts last, and is the role to show if one scorer has two.
    select scorer_id, max(role) as role from {{ ref('int_roles') }}
    group by scorer_id
)

select
    scorers.run,
    scorers.scorer,
    roles.role,
    scorers.higher_is_better,
    ends.first_step,
    ends.last_step,
    ends.first_mean,
    ends.last_mean,
    slopes.slope * ends.length as change,
    (slopes.slope - slopes.margin) * ends.length as change_low,
    (slopes.slope + slopes.margin) * ends.length as change_high,
    case
        when slopes.slope - slopes.margin > 1e-12 then 'better'
        when slopes.slope + slopes.margin < -1e-12 then 'worse'
        else 'unclear'
    end as trend
from {{ ref('stg_scorers') }} as scorers
inner join ends on scorers.scorer_id = ends.scorer_id
inner join slopes on scorers.scorer_id = slopes.scorer_id
left join roles on scorers.scorer_id = roles.scorer_id
