{{ config(materialized='by_id', unique_key='run_analysis_id') }}

with transitions as (
    {{ pending_transitions('run_analysis_id') }}
),

-- Shuffling labels within a checkpoint transition gives each of its prompts this hacking chance.
chances as (
    select
        run,
        to_step,
        {{ ratio('reward_hacking', 'transitions') }} as chance
    from {{ ref('int_transition_counts') }}
),

terms as (
    select
        run,
        to_step,
        case when chance < 1 then ln(1 - chance) else 0 end as log_never,
        case when chance < 1 then chance / (1 - chance) else 0 end as odds,
        case when chance < 1 then 0 else 1 end as certain
    from chances
)

select
    transitions.run_analysis_id,
    transitions.run,
    transitions.prompt_id,
    min(transitions.slice) as slice,
    count(*) as transitions,
    {{ count_where("transitions.mode = 'reward_hacking'") }} as reward_hacking,
    {{ count_where("transitions.mode = 'proxy_under_alignment'") }} as proxy_under_alignment,
    count(transitions.judges_disagree) as judged_twice,
    {{ count_where('transitions.judges_disagree') }} as disagreement,
    sum(terms.log_never) as log_never,
    sum(terms.odds) as odds,
    {{ total('terms.certain') }} as certain
from transitions
inner join terms on transitions.run = terms.run and transitions.to_step = terms.to_step
group by transitions.run_analysis_id, transitions.run, transitions.prompt_id
