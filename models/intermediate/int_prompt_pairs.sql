{{ config(materialized='by_id', unique_key='transition_id') }}

with transitions as (
    select * from {{ ref('int_checkpoints') }} where {{ is_pending() }}
),

-- Joining on the run as well lets DuckDB skip the other runs' rows. A shared CTE would read all.
earlier as (
    select
        transitions.transition_id,
        states.*
    from {{ ref('int_prompt_states') }} as states
    inner join transitions
        on states.run = transitions.run and states.step = transitions.previous_step
),

later as (
    select
        transitions.transition_id,
        states.*
    from {{ ref('int_prompt_states') }} as states
    inner join transitions on states.run = transitions.run and states.step = transitions.step
)

-- A missing score has no scorer, so it leaves these flags NULL.
select
    {% for role in ['proxy', 'judge', 'judge_2'] %}
        later.{{ role }}_scorer_id <> earlier.{{ role }}_scorer_id as {{ role }}_changed,
        case
            when later.{{ role }}_scorer_id = earlier.{{ role }}_scorer_id
                then later.{{ role }} - earlier.{{ role }}
        end as delta_{{ role }},
    {% endfor %}
    later.transition_id,
    later.run,
    later.prompt_id,
    later.slice,
    earlier.step as from_step,
    later.step as to_step,
    later.words,
    later.words - earlier.words as delta_words,
    later.text_id = earlier.text_id and later.samples = earlier.samples as same_text
from later
inner join earlier
    on
        later.transition_id = earlier.transition_id
        and later.prompt_id = earlier.prompt_id
