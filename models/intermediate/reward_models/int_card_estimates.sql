{% set keys = ['reward_model', 'dataset', 'prompt_id'] %}
{% set card = 'over (partition by reward_model, dataset)' %}

-- Where one side wins twenty times and the other never, the file lists the winner in one column.
with pairs as (
    select
        *,
        has_sides and (
            min(nullif(human, 'tie')) {{ card }} <> max(nullif(human, 'tie')) {{ card }}
            or count(preferred_lead) {{ card }} < 20
        ) as sides_matter
    from {{ ref('int_card_pairs') }}
    where margin is not null
),

-- Chance agreement needs each side's share. A pair without sides counts half for A, half for B.
choices as (
    select
        *,
        {% for rater in ['human', 'model'] %}
            {{ indicator(rater ~ " = 'tie'") }} as {{ rater }}_tie,
            {% for side in ['A', 'B'] %}
                case
                    when sides_matter then {{ indicator(rater ~ ' = ' ~ quoted(side)) }}
                    else {{ indicator(rater ~ " <> 'tie'") }} / 2
                end as {{ rater }}_{{ side | lower }},
            {% endfor %}
        {% endfor %}
        {{ indicator('human = model') }} as agreement,
        case human when 'A' then 1 when 'B' then -1 end
        * sign(characters_a - characters_b) as preferred_is_longer
    from pairs
),

chances as (
    select
        *,
        avg(agreement) {{ card }} as observed,
        0
        {% for choice in ['a', 'b', 'tie'] %}
            + avg(human_{{ choice }}) {{ card }} * avg(model_{{ choice }}) {{ card }}
        {% endfor %} as expected,
        0
        {% for choice in ['a', 'b', 'tie'] %}
            + human_{{ choice }} * avg(model_{{ choice }}) {{ card }}
            + model_{{ choice }} * avg(human_{{ choice }}) {{ card }}
        {% endfor %} as own_chance
    from choices
),

kappas as (
    select
        *,
        {{ ratio('observed - expected', '1 - expected') }} as kappa
    from chances
),

pair_values as (
    select
        {{ keys | join(', ') }},
        {{ indicator('preferred_lead > 0') }} as pairwise_accuracy,
        (sign(preferred_lead) + 1) / 2 as accuracy_ties_half,
        {{ indicator('preferred_is_longer > 0') }} as longer_baseline,
        {{ indicator('preferred_is_longer < 0') }} as shorter_baseline,
        agreement,
        case when human <> 'tie' then agreement end as non_tie_agreement,
        -- Kappa plus this pair's influence on it: the mean is kappa, and the spread is its error.
        kappa + {{ ratio(
            'agreement - observed - (1 - kappa) * (own_chance - 2 * expected)', '1 - expected'
        ) }} as cohen_kappa
    from kappas
),

metric_values as (
    {{ as_metric_rows('pair_values', keys, [
        'pairwise_accuracy', 'accuracy_ties_half', 'longer_baseline', 'shorter_baseline',
        'agreement', 'non_tie_agreement', 'cohen_kappa',
    ]) }}
    union all
    {{ as_metric_rows(ref('int_card_rankings'), keys, ['kendall_tau', 'spearman_rho']) }}
    union all
    {{ as_metric_rows(
        ref('int_card_vote_pairs'), keys, ['annotator_agreement', 'annotator_non_tie_agreement']
    ) }}
)

{{ mean_by_prompt(
    'metric_values',
    ['reward_model', 'dataset', 'metric'],
    is_share="metric not in ('cohen_kappa', 'kendall_tau', 'spearman_rho')"
) }}
