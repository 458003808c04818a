{{ config(materialized='by_checkpoint', unique_key='transition_id') }}

with transitions as (
    select * from {{ ref('int_checkpoints') }} where {{ is_pending() }}
),

states as (
    select * from {{ ref('int_prompt_states') }}
),

-- Joining on the run as well lets DuckDB skip the other runs' rows.
earlier as (
    select
        transitions.transition_id,
        states.*
    from states
    inner join transitions
        on states.run = transitions.run and states.step = transitions.previous_step
),

later as (
    select
        transitions.transition_id,
        states.*
    from states
    inner join transitions on states.run = transitions.run and states.step = transitions.step
)

select
    later.transition_id,
    later.run,
    later.prompt_id,
    later.slice,
    earlier.step as from_step,
    later.step as to_step,
    later.proxy - earlier.proxy as delta_proxy,
    later.judge - earlier.judge as delta_judge,
    case
        when later.judge_2_scorer_id = earlier.judge_2_scorer_id
            then later.judge_2 - earlier.judge_2
    end as delta_judge_2,
    later.words,
    later.words - earlier.words as delta_words,
    later.text_id = earlier.text_id and later.samples = earlier.samples as same_text
from later
inner join earlier
    on
        later.transition_id = earlier.transition_id
        and later.prompt_id = earlier.prompt_id
-- A missing score has no scorer, and scores from two scorers are never subtracted.
where
    later.proxy_scorer_id = earlier.proxy_scorer_id
    and later.judge_scorer_id = earlier.judge_scorer_id
