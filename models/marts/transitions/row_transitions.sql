{{ config(materialized='view') }}

with labelled as (
    {{ classify(ref('int_prompt_deltas')) }}
)

select
    run,
    prompt_id,
    from_step,
    to_step,
    delta_proxy,
    delta_judge,
    delta_judge_2,
    (delta_judge + delta_judge_2) / 2 as delta_judge_mean,
    mode,
    judges_disagree,
    slice,
    judge_sign,
    judge_2_sign,
    words,
    delta_words,
    same_text
from labelled
