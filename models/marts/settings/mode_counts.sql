with runs as (
    select * from {{ ref('runs') }}
),

by_run as (
    {% for mode in modes() %}
        select 'row' as unit, run, '{{ mode }}' as mode, {{ mode }} as transitions
        from {{ ref('int_transition_counts') }}
        union all
    {% endfor %}
    select 'checkpoint' as unit, run, mode, 1 as transitions
    from {{ ref('checkpoint_transitions') }}
),

by_setting as (
    select
        by_run.unit,
        runs.setting,
        by_run.mode,
        {{ total('by_run.transitions') }} as transitions
    from by_run
    inner join runs on by_run.run = runs.run
    group by by_run.unit, runs.setting, by_run.mode
),

cells as (
    {{ units_and_modes() }}
),

settings as (
    select distinct setting from by_setting
),

with_zeros as (
    select
        cells.unit,
        settings.setting,
        cells.mode,
        coalesce(by_setting.transitions, 0) as transitions
    from cells
    cross join settings
    left join by_setting
        on
            cells.unit = by_setting.unit
            and settings.setting = by_setting.setting
            and cells.mode = by_setting.mode
)

select
    *,
    {{ ratio('transitions', 'sum(transitions) over (partition by unit, setting)') }} as share
from with_zeros
