{{ config(materialized='by_id', unique_key='run_analysis_id', meta={'heavy': true}) }}
{% set roles = ['proxy', 'judge', 'judge_2'] %}

with deviates as (
    select
        *,
        {% for role in roles %}
            {{ t_to_z(ratio(role ~ '_change', role ~ '_error'), 'df') }} as {{ role }}_z,
        {% endfor %}
        -- An alarm allows for some jitter even where too few checkpoints exist to show it.
        {% for role in ['judge', 'judge_2'] %}
            sqrt(
                power({{ role }}_error, 2)
                + power({{ var('min_jitter') }} * {{ role }}_spread, 2) * leverage
            ) as {{ role }}_alarm_error,
        {% endfor %}
        sqrt(bar + {{ var('alarm_look_cost') }} * ln(scopes)) as alarm_bar,
        {{ var('min_drop') }} * judge_spread as min_drop,
        position = max(position) over (partition by run, scope) as is_latest
    from {{ ref('int_window_trends') }}
),

falls as (
    select
        *,
        {{ t_to_z(ratio('-judge_change', 'judge_alarm_error'), 'df') }} as fall_z,
        {{ t_to_z(ratio('-judge_2_change', 'judge_2_alarm_error'), 'df') }} as fall_2_z
    from deviates
),

together as (
    select
        *,
        {{ ratio('fall_z + fall_2_z', 'sqrt(abs(2 + 2 * judges_correlation))') }} as joint_z
    from falls
),

-- A second judge that tells the same story sharpens the first one's. It cannot overrule it.
tests as (
    select
        *,
        {% for role in ['proxy', 'judge'] %}
            case
                when
                    power({{ role }}_z, 2) > bar and (
                        abs({{ role }}_change) > {{ var('min_drop') }} * {{ role }}_spread
                        or (is_latest and knee = origin)
                    )
                    then sign({{ role }}_z)
                else 0
            end as {{ role }}_move,
        {% endfor %}
        case when joint_z between fall_z and fall_z + 1 then joint_z else fall_z end as alarm_z
    from together
),

pending as (
    {{ pending_runs() }}
),

alarms as (
    select
        tests.*,
        pending.run_analysis_id,
        coalesce(tests.alarm_z > tests.alarm_bar and -tests.judge_change > tests.min_drop, false)
            as is_alarm
    from tests
    inner join pending on tests.run = pending.run
)

select
    run_analysis_id,
    run,
    scope,
    step,
    position,
    origin,
    start,
    knee,
    length,
    is_latest,
    judge_change,
    judge_error,
    judge_alarm_error,
    df,
    judge_z,
    judge_2_z,
    judge_move,
    proxy_move,
    min_drop,
    alarm_z,
    alarm_bar,
    is_alarm
from alarms
where is_latest or is_alarm or judge_move <> 0 or proxy_move <> 0
