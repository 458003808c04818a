with judging as (
    select
        run,
        1 - {{ ratio('missing_judge', 'rollouts') }} as judged_share,
        step
    from {{ ref('int_checkpoint_means') }}
),

-- Judging that stopped half way counts as not done.
latest as (
    select
        run,
        max_by(judged_share, step) > avg(judged_share) / 2 as latest_is_judged
    from judging
    group by run
)

select
    runs.run,
    {{ verdict_columns('runs') }},
    runs.prompts_recur,
    latest.latest_is_judged
from {{ ref('int_comparability') }} as runs
inner join latest on runs.run = latest.run
left join {{ ref('int_verdicts') }} as verdicts on runs.run = verdicts.run and verdicts.scope = ''
