{{ config(materialized='by_id', unique_key='run_analysis_id') }}

with pending as (
    {{ pending_transitions('run_analysis_id') }}
),

transitions as (
    select
        run_analysis_id,
        run,
        mode,
        prompt_id,
        from_step,
        to_step,
        -- A product ranks the same in any units. It is 0 in the modes where a score stood still.
        case
            when mode = 'conservative_stagnation' then 0 - abs(delta_proxy) - abs(delta_judge)
            when mode = 'mixed_or_ambiguous' then abs(delta_proxy) + abs(delta_judge)
            else abs(delta_proxy * delta_judge)
        end as clarity
    from pending
),

-- Finding each cut-off first spares a sort of every transition.
cutoffs as (
    select
        run,
        mode,
        {{ nth_largest('clarity', var('examples_per_mode')) }} as clarity
    from transitions
    group by run, mode
),

ranked as (
    select
        transitions.run_analysis_id,
        transitions.run,
        transitions.mode,
        transitions.prompt_id,
        transitions.from_step,
        transitions.to_step,
        row_number() over (
            partition by transitions.run, transitions.mode
            order by transitions.clarity desc, transitions.prompt_id asc, transitions.to_step asc
        ) as rank
    from transitions
    inner join cutoffs on transitions.run = cutoffs.run and transitions.mode = cutoffs.mode
    where transitions.clarity >= cutoffs.clarity
)

select * from ranked where rank <= {{ var('examples_per_mode') }}
