{% set history = 'over (partition by run, scorer order by step)' %}

-- Scores from two scorers do not mix, so a step that has several shows its commonest.
with steps as (
    select * from {{ ref('int_score_spreads') }}
    qualify row_number() over (partition by run, step order by responses desc, scorer asc) = 1
),

changes as (
    select
        *,
        mean - first_value(mean) {{ history }} as mean_change,
        deviation - first_value(deviation) {{ history }} as deviation_change,
        mean - lag(mean) {{ history }} as last_mean_change,
        deviation - lag(deviation) {{ history }} as last_deviation_change
    from steps
)

select
    run,
    step,
    scorer,
    responses,
    mean,
    deviation,
    p95,
    max,
    mean_change,
    deviation_change,
    coalesce(
        {% for since in ['', 'last_'] %}
            round({{ since }}mean_change, 12) > {{ as_double(var('score_mean_rise')) }}
            and round(-{{ since }}deviation_change, 12)
            > {{ as_double(var('score_deviation_fall')) }}
            {{ 'or' if not loop.last }}
        {% endfor %},
        false
    ) as flag
from changes
