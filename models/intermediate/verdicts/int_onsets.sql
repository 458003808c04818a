{% set whole = 'over (partition by run, scope)' %}

with series as (
    select
        findings.run,
        findings.scope,
        findings.step_error,
        levels.step,
        levels.position,
        levels.position - findings.fit_from as steps_before,
        findings.fit_to - levels.position as steps_after,
        findings.fit_to - findings.fit_from + 1 as points,
        levels.judge - avg(levels.judge) over (partition by findings.run, findings.scope) as judge
    from {{ ref('int_findings') }} as findings
    inner join {{ ref('int_levels') }} as levels on {{ same_scope('findings', 'levels') }}
    where
        levels.position between findings.fit_from and findings.fit_to
        and (findings.first_alarm_step is not null or findings.judge_rose)
),

-- With each checkpoint as the knee, the centred sums for two lines that meet there.
sums as (
    select
        *,
        {% for side in ['before', 'after'] %}
            {{ sum_of_squares_to('steps_' ~ side) }}
            - power({{ sum_to('steps_' ~ side) }}, 2) / points as {{ side }}_squares,
        {% endfor %}
        {{ sum_to('steps_before') }} * {{ sum_to('steps_after') }} / points as shared,
        sum(judge * position) {{ so_far('run, scope') }}
        - position * sum(judge) {{ so_far('run, scope') }} as before_moment,
        sum(judge * position) {{ whole }} as moment
    from series
),

slopes as (
    select
        *,
        moment - before_moment as after_moment,
        -- An onset is where a fall begins, so the first line may not fall.
        greatest(0, coalesce({{ ratio(
            'after_squares * before_moment - shared * (moment - before_moment)',
            'before_squares * after_squares - power(shared, 2)'
        ) }}, 0)) as slope_before
    from sums
    where steps_after > 0
),

fits as (
    select
        *,
        (after_moment - slope_before * shared) / after_squares as slope_after
    from slopes
),

-- How much better than one straight line, in units of a checkpoint's variance.
gains as (
    select
        *,
        {{ ratio(
            'slope_before * before_moment + slope_after * after_moment
            - 12 * power(moment, 2) / (power(points, 3) - points)',
            'power(step_error, 2) / 1.5e0'
        ) }} as gain
    from fits
)

select
    run,
    scope,
    step,
    position,
    gain > {{ var('alarm_haste_cost') }} and slope_after < slope_before / 4 and steps_after > 1
        as levelled_off
from gains
-- A knee must earn its place, or a steady decline would get a late onset by chance.
qualify row_number() over (
    partition by run, scope
    order by round(case when steps_before = 0 then 3 else gain end, 6) desc nulls last, position asc
) = 1
