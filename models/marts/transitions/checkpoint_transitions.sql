with mean_deltas as (
    select
        run,
        from_step,
        to_step,
        avg(delta_proxy) as delta_proxy,
        avg(delta_judge) as delta_judge,
        avg(delta_judge_2) as delta_judge_2,
        avg((delta_judge + delta_judge_2) / 2) as delta_judge_mean,
        count(*) as matched_prompts
    from {{ ref('int_prompt_deltas') }}
    group by run, from_step, to_step
),

labelled as (
    {{ classify('mean_deltas') }}
)

select
    run,
    from_step,
    to_step,
    delta_proxy,
    delta_judge,
    delta_judge_2,
    delta_judge_mean,
    mode,
    judges_disagree,
    matched_prompts
from labelled
