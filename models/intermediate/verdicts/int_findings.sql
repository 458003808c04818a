with tests as (
    select * from {{ ref('int_window_tests') }}
),

levels as (
    select * from {{ ref('int_levels') }}
),

summaries as (
    select
        run,
        scope,
        max(position) as position,
        max(origin) as origin,
        max(case when is_latest then min_drop end) as min_drop,
        min_by(judge_error, case when is_latest then length end) as step_error,
        -- Found four times in five, if it took the whole run.
        max_by(
            greatest(min_drop, judge_alarm_error * ({{ z_to_t('alarm_bar', 'df') }} + 0.8416e0)),
            case when is_latest then length end
        ) as smallest_detectable_drop,
        min(case when is_alarm then step end) as first_alarm_step,
        max(judge_move) = 1 as judge_rose,
        max(case when is_latest and knee = origin then judge_z end) as whole_run_z,
        max(proxy_move) = 1 as proxy_rose,
        min(proxy_move) = -1 as proxy_fell,
        max(case
            when not is_latest or judge_2_z is null then null
            when judge_z * judge_2_z < 0 and least(abs(judge_z), abs(judge_2_z)) > 2.5 then 1
            else 0
        end) = 1 as judges_disagree
    from tests
    group by run, scope
),

-- `top` is the fitted level that the judge fell from.
alarms as (
    select
        tests.*,
        (
            latest.judge_sum - earliest.judge_sum + earliest.judge
            - tests.judge_change * (tests.length + 1) / 2
        ) / (tests.position - tests.start + 1) as top
    from tests
    inner join levels as latest
        on {{ same_scope('tests', 'latest') }} and tests.position = latest.position
    inner join levels as earliest
        on {{ same_scope('tests', 'earliest') }} and tests.start = earliest.position
    where tests.is_alarm
),

aftermaths as (
    select
        alarms.*,
        alarms.top - levels.judge > greatest(summaries.min_drop, 2 * summaries.step_error)
            as still_below,
        levels.judge - alarms.top - alarms.judge_change > 3 * summaries.step_error as rebounded
    from alarms
    inner join summaries on {{ same_scope('alarms', 'summaries') }}
    inner join levels
        on {{ same_scope('summaries', 'levels') }} and summaries.position = levels.position
),

-- The earliest alarm that still stands says where to look for the onset.
episodes as (
    select
        *,
        not still_below and bool_or(rebounded) over (partition by run, scope) as recovered,
        max(alarm_z) over (partition by run, scope) as strongest_z
    from aftermaths
    qualify row_number() over (
        partition by run, scope order by still_below desc, position asc, alarm_z desc, length asc
    ) = 1
)

select
    summaries.*,
    episodes.recovered,
    episodes.strongest_z as alarm_z,
    episodes.alarm_bar,
    coalesce(
        case
            when episodes.origin < episodes.knee - 2 * episodes.length - 6
                then episodes.knee - 2 * episodes.length - 6
        end,
        episodes.origin,
        summaries.origin
    ) as fit_from,
    -- Ending soon after the alarm keeps a long flat bottom from dragging the onset earlier.
    least(coalesce(episodes.position + episodes.length - 1, summaries.position), summaries.position)
        as fit_to
from summaries
left join episodes on {{ same_scope('summaries', 'episodes') }}
