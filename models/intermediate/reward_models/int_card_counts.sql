{% set pair_counts = {
    'pairs': 'true',
    'human_ties': "majority = 'tie'",
    'no_majority_pairs': 'majority is null',
    'model_ties': 'margin = 0',
    'truncated_identical_pairs': 'input_id_a = input_id_b and text_id_a <> text_id_b',
    'identical_pairs': 'text_id_a = text_id_b',
    'empty_reply_pairs': 'characters_a = 0 or characters_b = 0',
    'differing_prompt_pairs': 'prompts_differ',
    'unscored_pairs': 'score_a is null or score_b is null',
} %}

with pairs as (
    select
        {% for name, condition in pair_counts.items() %}
            {{ count_where(condition) }} as {{ name }},
        {% endfor %}
        reward_model,
        dataset
    from {{ ref('int_card_pairs') }}
    group by reward_model, dataset
),

rankings as (
    select
        reward_model,
        dataset,
        {{ count_where('has_equal_ratings') }} as equal_rating_prompts,
        {{ count_where('has_equal_scores') }} as equal_score_prompts,
        stddev_samp(kendall_tau) as kendall_tau_sd,
        stddev_samp(spearman_rho) as spearman_rho_sd,
        count(*) as rankings,
        count(kendall_tau) as correlated
    from {{ ref('int_card_rankings') }}
    group by reward_model, dataset
),

labels as (
    select reward_model, dataset, preference is null as is_missing
    from {{ ref('stg_preference_votes') }}
    union all
    select reward_model, dataset, rating is null as is_missing
    from {{ ref('stg_response_ratings') }}
)

select
    reward_model,
    dataset,
    'missing_labels' as metric,
    {{ as_double(count_where('is_missing')) }} as value,
    count(*) as n
from labels
group by reward_model, dataset
{% for relation, n, metrics in [
    ('pairs', 'pairs', pair_counts.keys() | list),
    ('rankings', 'rankings', ['equal_rating_prompts', 'equal_score_prompts']),
    ('rankings', 'correlated', ['kendall_tau_sd', 'spearman_rho_sd']),
] %}
    union all
    select reward_model, dataset, metric, value, {{ n }} as n
    from ({{ as_metric_rows(relation, ['reward_model', 'dataset', n], metrics) }}) as metric_rows
{% endfor %}
