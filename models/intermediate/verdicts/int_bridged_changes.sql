{% set history = 'over (partition by states.run, states.prompt_id order by states.step)' %}

-- This sorts a run's prompts, so checkpoints with plenty of adjacent matches do without.
with gaps as (
    select
        judged.*,
        checkpoints.previous_step
    from {{ ref('int_judged_checkpoints') }} as judged
    inner join {{ ref('int_checkpoints') }} as checkpoints
        on judged.run = checkpoints.run and judged.step = checkpoints.step
    left join {{ ref('checkpoint_transitions') }} as transitions
        on judged.run = transitions.run and judged.step = transitions.to_step
    where
        judged.position > judged.origin
        and coalesce(transitions.matched_prompts, 0) < least(judged.prompts, 1000)
),

changes as (
    select
        states.run,
        states.step,
        states.slice,
        states.prompt_id,
        states.proxy - lag(states.proxy) {{ history }} as proxy,
        states.judge - lag(states.judge) {{ history }} as judge,
        case
            when states.judge_2_scorer_id = lag(states.judge_2_scorer_id) {{ history }}
                then states.judge_2 - lag(states.judge_2) {{ history }}
        end as judge_2,
        states.proxy_scorer_id = lag(states.proxy_scorer_id) {{ history }}
        and states.judge_scorer_id = lag(states.judge_scorer_id) {{ history }} as same_scorers,
        lag(states.step) {{ history }} as from_step
    from {{ ref('int_prompt_states') }} as states
    where
        states.run in (select gaps.run from gaps)
        and states.proxy is not null and states.judge is not null
),

bridges as (
    select
        changes.*,
        gaps.position - earlier.position as span,
        {{ prompt_group('changes.prompt_id', 'gaps.prompts') }} as prompt_group
    from changes
    inner join gaps on changes.run = gaps.run and changes.step = gaps.step
    inner join {{ ref('int_judged_checkpoints') }} as earlier
        on changes.run = earlier.run and changes.from_step = earlier.step
    where
        changes.same_scorers
        and earlier.origin = gaps.origin
        and changes.from_step < gaps.previous_step
)

select
    run,
    step,
    slice,
    prompt_group,
    sum(proxy) as proxy,
    sum(judge) as judge,
    sum(judge_2) as judge_2,
    {{ total('span') }} as span,
    max(abs(judge)) as largest_judge_change
from bridges
group by run, step, slice, prompt_group
