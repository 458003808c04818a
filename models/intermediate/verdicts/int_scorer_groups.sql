{{ config(materialized='by_id', unique_key='checkpoint_id') }}
{% set roles = ['proxy', 'judge', 'judge_2'] %}
{% set few_groups = prompt_group('prompt_id') %}

with checkpoints as (
    select * from {{ ref('int_checkpoints') }} where {{ is_pending() }}
),

states as (
    select
        {% for role in roles %}
            states.{{ role }}_scorer_id,
            sum(states.{{ role }}) as {{ role }},
            count(states.{{ role }}) as {{ role }}_scores,
        {% endfor %}
        checkpoints.checkpoint_id,
        {{ few_groups }} as prompt_group
    from {{ ref('int_prompt_states') }} as states
    inner join checkpoints on states.run = checkpoints.run and states.step = checkpoints.step
    group by all
),

without_role as (
    select
        checkpoints.checkpoint_id,
        checkpoints.step,
        scorers.*
    from checkpoints
    inner join {{ ref('stg_scorers') }} as scorers on checkpoints.run = scorers.run
    left join {{ ref('int_roles') }} as roles
        on checkpoints.checkpoint_id = roles.checkpoint_id and scorers.scorer_id = roles.scorer_id
    where roles.role is null
),

others as (
    select
        without_role.checkpoint_id,
        without_role.scorer_id,
        scores.prompt_id,
        avg(scores.score * without_role.direction) as score
    from {{ ref('stg_scores') }} as scores
    inner join without_role
        on
            scores.run = without_role.run
            and scores.step = without_role.step
            and scores.scorer = without_role.scorer
    group by without_role.checkpoint_id, without_role.scorer_id, scores.prompt_id
),

sums as (
    {% for role in roles %}
        select
            checkpoint_id,
            {{ role }}_scorer_id as scorer_id,
            prompt_group,
            {{ role }} as score,
            {{ role }}_scores as scores
        from states
        union all
    {% endfor %}
    select checkpoint_id, scorer_id, {{ few_groups }} as prompt_group, score, 1 as scores
    from others
)

select
    checkpoint_id,
    scorer_id,
    prompt_group,
    sum(score) / sum(scores) as score,
    {{ total('scores') }} as weight
from sums
where score is not null
group by checkpoint_id, scorer_id, prompt_group
