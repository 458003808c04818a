with metrics as (
    {{ current_forecast('forecast_metrics') }}
),

gains as (
    select
        {% for control in ['judge_only', 'shuffled'] %}
            roc_auc - {{ control }}_roc_auc as {{ control }}_gain,
            {{ t_critical('prompts - 1') }} * {{ control }}_gain_error as {{ control }}_gain_margin,
        {% endfor %}
        *
    from metrics
)

select
    split,
    target,
    features,
    model,
    cases,
    prevalence,
    roc_auc,
    average_precision,
    precision,
    recall,
    f1,
    {% for control in ['judge_only', 'shuffled'] %}
        {{ control }}_roc_auc,
        {{ control }}_gain,
        {{ control }}_gain_margin,
        {{ control }}_gain
        > greatest({{ control }}_gain_margin, {{ var('early_warning_min_gain') }})
            as beats_{{ control }},
        {{ control }}_caught_top_10,
        {{ control }}_caught_top_25,
    {% endfor %}
    caught_top_10,
    caught_top_25
from gains
