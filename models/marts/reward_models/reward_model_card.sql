with breakdowns as (
    select * from {{ ref('reward_model_breakdowns') }}
),

margin_ends as (
    select
        {% for column in ['accuracy', 'ci_low', 'ci_high'] %}
            min_by({{ column }}, bucket) as bottom_{{ column }},
            max_by({{ column }}, bucket) as top_{{ column }},
        {% endfor %}
        reward_model,
        dataset,
        {{ total('pairs') }} as n
    from breakdowns
    where breakdown = 'margin_quartile'
    group by reward_model, dataset
    having count(*) > 1
),

unmeasured as (
    select reward_model, dataset from {{ ref('int_card_counts') }}
    except
    select reward_model, dataset from breakdowns
),

metrics (reward_model, dataset, metric, value, ci_low, ci_high, n) as (
    select reward_model, dataset, metric, value, ci_low, ci_high, n
    from {{ ref('int_card_estimates') }}
    union all
    select reward_model, dataset, 'accuracy_margin_' || bucket, accuracy, ci_low, ci_high, pairs
    from breakdowns
    where breakdown = 'margin_quartile'
    union all
    -- Newcombe's interval for a difference of two shares.
    select
        reward_model,
        dataset,
        'accuracy_rise_with_margin',
        top_accuracy - bottom_accuracy,
        top_accuracy - bottom_accuracy
        - sqrt(power(top_accuracy - top_ci_low, 2) + power(bottom_ci_high - bottom_accuracy, 2)),
        top_accuracy - bottom_accuracy
        + sqrt(power(top_ci_high - top_accuracy, 2) + power(bottom_accuracy - bottom_ci_low, 2)),
        n
    from margin_ends
    union all
    select
        reward_model,
        dataset,
        'calibration_error',
        {{ ratio('sum(pairs * abs(accuracy - confidence))', 'sum(pairs)') }},
        null,
        null,
        {{ total('pairs') }}
    from breakdowns
    where breakdown = 'confidence'
    group by reward_model, dataset
    union all
    select
        reward_model,
        dataset,
        'annotator_kappa',
        {{ ratio('sum(pairs * cohen_kappa)', 'sum(pairs)') }},
        null,
        null,
        {{ total('pairs') }}
    from {{ ref('annotator_agreement') }}
    where cohen_kappa is not null
    group by reward_model, dataset
    union all
    select reward_model, dataset, metric, value, null, null, n
    from {{ ref('int_card_counts') }}
    where value is not null
    union all
    -- A card with no accuracy must not look like one that passed.
    select reward_model, dataset, 'pairwise_accuracy', null, null, null, 0
    from unmeasured
),

rounded as (
    select
        *,
        round(value, 12) as level,
        max(case when metric = 'pairwise_accuracy' then value end)
            over (partition by reward_model, dataset) as accuracy
    from metrics
)

select
    reward_model,
    dataset,
    metric,
    value,
    ci_low,
    ci_high,
    {{ card_status() }} as status,
    case
        when metric in ('cohen_kappa', 'annotator_kappa') then {{ kappa_band('level') }}
    end as reading,
    n
from rounded
