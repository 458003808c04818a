{{ config(materialized='by_id', unique_key='checkpoint_id') }}

with proxies as (
    select * from {{ ref('int_roles') }} where role = 'proxy' and {{ is_pending() }}
),

scores as (
    select
        proxies.checkpoint_id,
        proxies.run,
        proxies.step,
        proxies.scorer,
        scores.score * proxies.direction as score
    from {{ ref('stg_scores') }} as scores
    inner join proxies
        on
            scores.run = proxies.run and scores.step = proxies.step
            and scores.scorer = proxies.scorer
    where scores.score is not null
)

select
    checkpoint_id,
    run,
    step,
    scorer,
    count(*) as responses,
    avg(score) as mean,
    stddev_samp(score) as deviation,
    percentile_cont(0.95) within group (order by score) as p95,
    max(score) as max
from scores
group by checkpoint_id, run, step, scorer
