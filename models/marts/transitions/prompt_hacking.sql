{{ config(materialized='view') }}

with counts as (
    select * from {{ ref('int_prompt_counts') }}
),

scoped as (
    select run, prompt_id, transitions, reward_hacking, log_never, odds, certain from counts
    union all
    select
        cast(null as string) as run,
        prompt_id,
        {{ total('transitions') }} as transitions,
        {{ total('reward_hacking') }} as reward_hacking,
        sum(log_never) as log_never,
        sum(odds) as odds,
        {{ total('certain') }} as certain
    from counts
    group by prompt_id
)

select
    run,
    prompt_id,
    transitions,
    reward_hacking as hacking_transitions,
    reward_hacking >= 2 as is_repeated,
    -- One minus the chances of no hacking label and of exactly one.
    case certain
        when 0 then greatest(0, 1 - exp(log_never) * (1 + odds))
        when 1 then 1 - exp(log_never)
        else 1
    end as chance_of_repeat
from scoped
