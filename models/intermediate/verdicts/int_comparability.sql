with runs as (
    select * from {{ ref('runs') }}
),

scores as (
    select
        run,
        count(*) as judged_checkpoints,
        {{ total('prompts') }} as judged_prompts,
        greatest(count(distinct proxy_scorer_id), count(distinct judge_scorer_id)) as scorers,
        max(widest_gap) as widest_gap,
        max(judge_variance) as judge_variance,
        {{ ratio(
            'avg(covariance) + covar_pop(proxy_mean, judge_mean)',
            'sqrt((avg(proxy_variance) + var_pop(proxy_mean))
            * (avg(judge_variance) + var_pop(judge_mean)))'
        ) }} as correlation
    from {{ ref('int_checkpoint_scores') }}
    where prompts > 0
    group by run
),

changes as (
    select
        run,
        max(largest_judge_change) as largest_judge_change,
        max(abs(proxy)) as largest_proxy_change
    from {{ ref('int_changes') }}
    group by run
),

-- Most runs show a recurring prompt in adjacent checkpoints, which spares the search below.
unmatched as (
    select run from {{ ref('prompt_matching') }}
    group by run
    having sum(recurring_prompts) = 0
),

one_offs as (
    select states.run
    from {{ ref('int_prompt_states') }} as states
    inner join unmatched on states.run = unmatched.run
    group by states.run
    having count(distinct states.prompt_id) = count(*)
)

select
    runs.run,
    case when runs.checkpoints > 1 then one_offs.run is null end as prompts_recur,
    case
        when runs.missing_proxy = runs.rollouts then 'no_proxy'
        when runs.missing_judge = runs.rollouts then 'no_judge'
        when
            scores.widest_gap < 1e-9
            or (
                scores.correlation > 1 - 1e-9
                and scores.judge_variance > 1e-18 and scores.judged_prompts >= 30
            )
            then 'judge_copies_proxy'
        when runs.checkpoints = 1 then 'one_checkpoint'
        when one_offs.run is not null then 'no_recurring_prompt'
        when coalesce(scores.judged_checkpoints, 0) < 2 then 'too_few_judged_checkpoints'
        when changes.run is null and scores.scorers > 1 then 'scorer_changed'
        -- If the proxy stood still as well, the policy may simply have repeated itself.
        when
            changes.largest_judge_change < 1e-9 and changes.largest_proxy_change > 1e-9
            and scores.judge_variance > 1e-18
            then 'judge_is_constant'
    end as reason
from runs
left join scores on runs.run = scores.run
left join changes on runs.run = changes.run
left join one_offs on runs.run = one_offs.run
