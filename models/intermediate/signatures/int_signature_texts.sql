{{ config(materialized='by_id', unique_key='signature_id', meta={'heavy': true}) }}

with sides as (
    select * from {{ ref('int_signature_sides') }} where {{ is_pending() }}
),

-- The same prompts come first on every side, so topics cancel out wherever prompts recur.
responses as (
    select
        sides.signature_id,
        sides.run,
        sides.side,
        sides.step,
        responses.*
    from {{ ref('int_response_sample') }} as responses
    inner join sides on responses.checkpoint_id = sides.checkpoint_id
    qualify dense_rank() over (
        partition by sides.signature_id, sides.side order by md5(responses.prompt_id)
    ) <= 200
),

rollouts as (
    {{ at_checkpoints(ref('stg_rollouts'), 'sides') }}
),

texts as (
    select
        responses.*,
        rollouts.response_hash,
        {{ clipped('rollouts.response', 1000) }} as response,
        row_number() over (
            partition by responses.signature_id, responses.side, responses.prompt_id
            order by rollouts.response_hash, responses.step, responses.proxy, responses.judge
        ) as turn
    from rollouts
    inner join responses
        on
            rollouts.run = responses.run
            and rollouts.step = responses.step
            and rollouts.prompt_id = responses.prompt_id
            and rollouts.rollout_id = coalesce(responses.rollout_id, rollouts.rollout_id)
    where responses.words is not null
)

-- Every prompt gives one response before any gives a second.
select
    signature_id,
    run,
    side,
    step,
    prompt_id,
    proxy,
    proxy_scorer_id,
    judge,
    judge_scorer_id,
    response_hash,
    response,
    row_number() over (
        partition by signature_id, side order by turn, md5(prompt_id)
    ) as response_number
from texts
qualify response_number <= 200
