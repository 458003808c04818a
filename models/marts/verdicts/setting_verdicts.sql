with judges as (
    select run, max_by(scorer, last_step) as judge
    from {{ ref('run_scorers') }}
    where role = 'judge'
    group by run
),

settings as (
    select
        runs.setting,
        count(*) as runs,
        {% for verdict in verdicts() %}
            {{ count_where("verdicts.verdict = '" ~ verdict ~ "'") }} as {{ verdict }},
        {% endfor %}
        case when min(judges.judge) = max(judges.judge) then min(judges.judge) end as judge,
        avg(verdicts.judge_change) as judge_change,
        -- A lone run has no seeds to differ from, so its interval is over its prompts.
        coalesce(
            {{ mean_margin('verdicts.judge_change') }},
            max(verdicts.judge_change_high - verdicts.judge_change)
        ) as margin
    from {{ ref('runs') }} as runs
    inner join {{ ref('run_verdicts') }} as verdicts on runs.run = verdicts.run
    left join judges on runs.run = judges.run and verdicts.verdict <> 'not_comparable'
    group by runs.setting
),

shares as (
    select
        *,
        runs - not_comparable as compared_runs,
        {{ ratio(
            'reward_hacking + optimization_collapse + judge_decline', 'runs - not_comparable'
        ) }} as declined_share
    from settings
)

select
    setting,
    runs,
    compared_runs,
    {% for verdict in verdicts() %}
        {{ verdict }},
    {% endfor %}
    declined_share,
    {{ wilson('declined_share', 'compared_runs', '-') }} as declined_share_low,
    {{ wilson('declined_share', 'compared_runs', '+') }} as declined_share_high,
    judge,
    case when judge is not null then judge_change end as judge_change,
    case when judge is not null then judge_change - margin end as judge_change_low,
    case when judge is not null then judge_change + margin end as judge_change_high
from shares
