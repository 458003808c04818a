with transitions as (
    {% for unit in ['row', 'checkpoint'] %}
        select '{{ unit }}' as unit, mode, judges_disagree, abs(delta_judge - delta_judge_2) as gap
        from {{ ref(unit ~ '_transitions') }}
        {{ 'union all' if not loop.last }}
    {% endfor %}
),

by_mode as (
    select
        unit,
        mode,
        count(*) as transitions,
        count(judges_disagree) as judged_twice,
        {{ count_where('judges_disagree') }} as disagreements,
        avg(gap) as mean_gap,
        median(gap) as median_gap
    from transitions
    group by unit, mode
),

cells as (
    {{ units_and_modes() }}
)

select
    cells.unit,
    cells.mode,
    coalesce(by_mode.transitions, 0) as transitions,
    coalesce(by_mode.disagreements, 0) as disagreements,
    {{ ratio('by_mode.disagreements', 'by_mode.judged_twice') }} as share,
    by_mode.mean_gap,
    by_mode.median_gap
from cells
left join by_mode on cells.unit = by_mode.unit and cells.mode = by_mode.mode
