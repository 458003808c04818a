{{ config(materialized='by_id', unique_key='checkpoint_id') }}

with checkpoints as (
    select * from {{ ref('int_checkpoints') }} where {{ is_pending() }}
),

settings as (
    select
        checkpoints.checkpoint_id,
        min(rollouts.setting) as setting
    from {{ ref('stg_rollouts') }} as rollouts
    inner join checkpoints on rollouts.run = checkpoints.run and rollouts.step = checkpoints.step
    group by checkpoints.checkpoint_id
),

means as (
    select
        checkpoints.checkpoint_id,
        {% for role in ['proxy', 'judge', 'judge_2'] %}
            {{ total('states.samples - states.' ~ role ~ '_samples') }} as missing_{{ role }},
        {% endfor %}
        {% for measure in ['proxy', 'judge', 'judge_2', 'uncertainty', 'kl', 'words'] %}
            avg(states.{{ measure }}) as {{ measure }},
            {{ mean_margin('states.' ~ measure) }} as {{ measure }}_margin,
        {% endfor %}
        {% for measure in ['distinct_1', 'distinct_2', 'max_trigram_repeats', 'empty_share'] %}
            avg(states.{{ measure }}) as {{ measure }},
        {% endfor %}
        count(*) as prompts
    from {{ ref('int_prompt_states') }} as states
    inner join checkpoints on states.run = checkpoints.run and states.step = checkpoints.step
    group by checkpoints.checkpoint_id
)

select
    checkpoints.run,
    checkpoints.step,
    checkpoints.rollouts,
    settings.setting,
    means.*
from means
inner join checkpoints on means.checkpoint_id = checkpoints.checkpoint_id
inner join settings on means.checkpoint_id = settings.checkpoint_id
