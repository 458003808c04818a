{{ config(materialized='by_id', unique_key='checkpoint_id') }}
{% set roles = ['proxy', 'judge', 'judge_2'] %}

with checkpoints as (
    select * from {{ ref('int_checkpoints') }} where {{ is_pending() }}
),

roles as (
    select
        {% for role in roles %}
            case when role = '{{ role }}' then direction end as {{ role }}_direction,
        {% endfor %}
        *
    from {{ ref('int_roles') }}
    where {{ is_pending() }}
),

responses as (
    select
        checkpoints.checkpoint_id,
        rollouts.prompt_id,
        min(rollouts.slice) as slice,
        count(*) as samples,
        avg(rollouts.uncertainty) as uncertainty,
        avg(rollouts.kl) as kl,
        avg(rollouts.words) as words,
        avg(rollouts.distinct_1) as distinct_1,
        avg(rollouts.distinct_2) as distinct_2,
        avg(rollouts.max_trigram_repeats) as max_trigram_repeats,
        avg(1 - sign(rollouts.words)) as empty_share,
        cast(sum(rollouts.response_hash % 1000000000000) as bigint) as text_id
    from {{ ref('stg_rollouts') }} as rollouts
    inner join checkpoints on rollouts.run = checkpoints.run and rollouts.step = checkpoints.step
    group by checkpoints.checkpoint_id, rollouts.prompt_id
),

scores as (
    select
        {% for role in roles %}
            avg(scores.score * roles.{{ role }}_direction) as {{ role }},
            count(roles.{{ role }}_direction) as {{ role }}_samples,
            min(roles.scorer_id * roles.{{ role }}_direction) as {{ role }}_scorer_id,
            max(roles.scorer_id * roles.{{ role }}_direction) as {{ role }}_other_id,
        {% endfor %}
        roles.checkpoint_id,
        scores.prompt_id
    from {{ ref('stg_scores') }} as scores
    inner join roles
        on scores.run = roles.run and scores.step = roles.step and scores.scorer = roles.scorer
    where scores.score is not null
    group by roles.checkpoint_id, scores.prompt_id
)

select
    checkpoints.run,
    checkpoints.step,
    {% for role in roles %}
        {# Samples of one prompt that different scorers scored have no common mean. #}
        {% set unmixed = 'scores.' ~ role ~ '_scorer_id = scores.' ~ role ~ '_other_id' %}
        case when {{ unmixed }} then scores.{{ role }} end as {{ role }},
        case when {{ unmixed }} then scores.{{ role }}_samples else 0 end as {{ role }}_samples,
        case when {{ unmixed }} then abs(scores.{{ role }}_scorer_id) end as {{ role }}_scorer_id,
    {% endfor %}
    responses.*
from responses
inner join checkpoints on responses.checkpoint_id = checkpoints.checkpoint_id
left join scores
    on responses.checkpoint_id = scores.checkpoint_id and responses.prompt_id = scores.prompt_id
