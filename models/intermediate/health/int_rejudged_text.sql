{{ config(materialized='ephemeral') }}

with judges as (
    select run, step, scorer from {{ ref('int_roles') }}
    where role = 'judge'
),

replies as (
    select * from {{ ref('stg_judge_replies') }}
    where score is not null
),

-- A judge that proxygap called answers unchanged text from its cache, so it cannot move there.
cached as (
    select run, step from judges
    where scorer in (select replies.scorer from replies)
),

imported as (
    select
        deltas.run,
        deltas.to_step as step,
        deltas.delta_judge as move
    from {{ ref('int_prompt_deltas') }} as deltas
    left join cached on deltas.run = cached.run and deltas.to_step = cached.step
    where deltas.same_text and cached.run is null
),

repeats as (
    select
        again.scorer,
        again.prompt_hash,
        again.response_hash,
        again.score - original.score as move
    from replies as again
    inner join replies as original
        on
            again.scorer = original.scorer
            and again.prompt_hash = original.prompt_hash
            and again.response_hash = original.response_hash
    where again.repeat > 0 and original.repeat = 0
),

repeated_texts as (
    select distinct
        rollouts.run,
        rollouts.step,
        rollouts.prompt_hash,
        rollouts.response_hash
    from {{ ref('stg_rollouts') }} as rollouts
    where rollouts.response_hash in (select repeats.response_hash from repeats)
)

select * from imported
union all
select
    texts.run,
    texts.step,
    repeats.move
from repeated_texts as texts
inner join repeats
    on texts.prompt_hash = repeats.prompt_hash and texts.response_hash = repeats.response_hash
inner join judges
    on texts.run = judges.run and texts.step = judges.step and repeats.scorer = judges.scorer
