-- `proxygap import` runs this file too, in Polars, so it may use no Jinja but ref and loops.
with checkpoints as (
    select * from {{ ref('int_checkpoints') }}
),

roles as (
    select * from {{ ref('stg_roles') }}
),

-- Two joins on equality, where one with an OR would be quadratic in a run's checkpoints.
records as (
    {% for applies in ['roles.step is null', 'checkpoints.step = roles.step'] %}
        select
            checkpoints.checkpoint_id,
            checkpoints.step,
            roles.run,
            roles.role,
            roles.scorer,
            roles.chosen,
            roles.batch
        from checkpoints
        inner join roles on checkpoints.run = roles.run and {{ applies }}
        {{ 'union all' if not loop.last }}
    {% endfor %}
),

-- The user's latest choice wins. Defaults all stand, as each file of a step may have its own.
winners as (
    select * from records
    qualify rank() over (
        partition by checkpoint_id, role order by case when chosen then batch else 0 end desc
    ) = 1
)

select distinct
    winners.checkpoint_id,
    winners.run,
    winners.step,
    winners.role,
    winners.scorer,
    scorers.scorer_id,
    scorers.direction
from winners
inner join {{ ref('stg_scorers') }} as scorers
    on winners.run = scorers.run and winners.scorer = scorers.scorer
