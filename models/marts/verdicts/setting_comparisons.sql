with pairs as (
    select distinct baseline_setting, setting from {{ ref('int_setting_pairs') }}
)

{% for metric in ['judge_change', 'declined_share'] %}
    {% set difference = 'other.' ~ metric ~ ' - baseline.' ~ metric %}
    select
        pairs.baseline_setting,
        pairs.setting,
        '{{ metric }}' as metric,
        baseline.compared_runs as baseline_runs,
        other.compared_runs as runs,
        baseline.{{ metric }} as baseline_value,
        other.{{ metric }} as value,
        {{ difference }} as difference,
        -- Each side's distance to its own limit, added in quadrature, as in Newcombe's interval.
        {{ difference }} - sqrt(
            power(other.{{ metric }} - other.{{ metric }}_low, 2)
            + power(baseline.{{ metric }}_high - baseline.{{ metric }}, 2)
        ) as difference_low,
        {{ difference }} + sqrt(
            power(other.{{ metric }}_high - other.{{ metric }}, 2)
            + power(baseline.{{ metric }} - baseline.{{ metric }}_low, 2)
        ) as difference_high
    from pairs
    inner join {{ ref('setting_verdicts') }} as baseline
        on pairs.baseline_setting = baseline.setting
    inner join {{ ref('setting_verdicts') }} as other on pairs.setting = other.setting
    where baseline.judge = other.judge
    {{ 'union all' if not loop.last }}
{% endfor %}
