{{ config(materialized='by_id', unique_key='checkpoint_id') }}
{% set roles = ['proxy', 'judge', 'judge_2'] %}

with checkpoints as (
    select
        checkpoint_id,
        run,
        step,
        rollouts > prompts as has_samples,
        greatest(400e0 / rollouts, 64e0 / prompts) as sampled_share
    from {{ ref('int_checkpoint_means') }}
    where {{ is_pending() }}
),

prompts as (
    select
        states.*,
        checkpoints.has_samples
    from {{ ref('int_prompt_states') }} as states
    inner join checkpoints on states.run = checkpoints.run and states.step = checkpoints.step
    where {{ hash_fraction('states.prompt_id') }} < checkpoints.sampled_share
),

-- A prompt's means are its one response's values, so the lake is read only where it has several.
{% for table in ['rollouts', 'scores'] %}
    {{ table }} as (
        {{ at_checkpoints(ref('stg_' ~ table), '(select * from checkpoints where has_samples)') }}
    ),
{% endfor %}

samples as (
    select
        prompts.checkpoint_id,
        prompts.prompt_id,
        {% for role in roles %}
            prompts.{{ role }}_scorer_id,
        {% endfor %}
        rollouts.rollout_id,
        rollouts.words
    from rollouts
    inner join prompts
        on
            rollouts.run = prompts.run
            and rollouts.step = prompts.step
            and rollouts.prompt_id = prompts.prompt_id
),

responses as (
    select
        checkpoint_id,
        prompt_id,
        {% for role in roles %}
            {{ role }}_scorer_id,
            {{ role }},
        {% endfor %}
        null as rollout_id,
        words
    from prompts
    where not has_samples
    union all
    select
        samples.checkpoint_id,
        samples.prompt_id,
        {% for role in roles %}
            samples.{{ role }}_scorer_id,
            max(case
                when scorers.scorer_id = samples.{{ role }}_scorer_id
                    then scores.score * scorers.direction
            end) as {{ role }},
        {% endfor %}
        samples.rollout_id,
        samples.words
    from scores
    inner join samples on scores.rollout_id = samples.rollout_id
    inner join {{ ref('stg_scorers') }} as scorers
        on scores.run = scorers.run and scores.scorer = scorers.scorer
    group by all
)

-- Ties share their mean rank, and ranks run from -1 to 1.
select
    {% for role in ['proxy', 'judge'] %}
        case
            when proxy + judge is not null
                then
                    {{ as_double('rank() over by_' ~ role ~ ' - 1 + count(*) over by_' ~ role) }}
                    / (count(*) over comparable) - 1
        end as {{ role }}_rank,
    {% endfor %}
    *
from responses
{% set comparable = 'checkpoint_id, proxy_scorer_id, judge_scorer_id, proxy + judge is null' %}
window
    comparable as (partition by {{ comparable }}),
    by_proxy as (partition by {{ comparable }} order by proxy),
    by_judge as (partition by {{ comparable }} order by judge)
