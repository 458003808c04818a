{{ config(materialized='ephemeral') }}
{% set roles = ['proxy', 'judge', 'judge_2'] %}
{% set peers = "over (partition by run, position, length, scope = '')" %}

with residuals as (
    select
        *,
        {% for role in roles %}
            abs(
                {{ role }}_squares - 2 * {{ role }} / span * {{ role }}_by_span
                + power({{ role }} / span, 2) * span_squares
            ) as {{ role }}_residual,
        {% endfor %}
        judge_by_judge_2 - (judge * judge_2_by_span + judge_2 * judge_by_span) / span
        + judge * judge_2 * span_squares / power(span, 2) as shared_residual,
        power(span, 2) / span_squares - 1 as df
    from {{ ref('int_window_sums') }}
    where power(span, 2) > 2 * span_squares
),

-- A slice has few prompts, so its noise is the larger of its own and that of all slices together.
pooled as (
    select
        {% for role in roles %}
            {{ role }} / span as {{ role }}_rate,
            greatest(
                {{ role }}_residual / (span * df / (df + 1)),
                sum({{ role }}_residual) {{ peers }} / sum(span * df / (df + 1)) {{ peers }}
            ) / span as {{ role }}_variance,
        {% endfor %}
        {{ ratio(
            'sum(shared_residual) ' ~ peers,
            'sqrt(sum(judge_residual) ' ~ peers ~ ' * sum(judge_2_residual) ' ~ peers ~ ')'
        ) }} as judges_correlation,
        sum(df) {{ peers }} as df,
        count(*) {{ peers }} as scopes,
        run,
        scope,
        position,
        length,
        span
    from residuals
),

scaled as (
    select
        {% set scale = 'windows.unit_rise * windows.leverage / windows.length / windows.points' %}
        {% for role in roles %}
            pooled.{{ role }}_rate * {{ scale }} as {{ role }}_change,
            -- Prompts that all move alike still count as having one prompt's worth of noise.
            greatest(
                pooled.{{ role }}_variance * power({{ scale }}, 2),
                windows.leverage
                * power(windows.{{ role }}_spread * windows.unit_rise / pooled.span, 2)
            ) as {{ role }}_variance,
        {% endfor %}
        windows.*,
        pooled.scope,
        pooled.scopes,
        pooled.df,
        pooled.judges_correlation
    from pooled
    inner join {{ ref('int_windows') }} as windows
        on
            pooled.run = windows.run
            and pooled.position = windows.position
            and pooled.length = windows.length
)

select
    {% for role in roles %}
        -- Zigzag beyond what the prompts explain is noise too. Few bends say little about it.
        sqrt(scaled.{{ role }}_variance + least(
            greatest(
                coalesce(levels.{{ role }}_zigzag, 0) * scaled.leverage
                - scaled.{{ role }}_variance,
                0
            ) * levels.bends / (levels.bends + 12),
            power({{ var('max_jitter') }} * scaled.{{ role }}_spread, 2) * scaled.leverage
        )) as {{ role }}_error,
    {% endfor %}
    scaled.*
from scaled
inner join {{ ref('int_levels') }} as levels
    on {{ same_scope('scaled', 'levels') }} and scaled.position = levels.position
