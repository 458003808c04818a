{% set side_columns = ['text_id', 'input_id', 'characters'] %}

with votes as (
    select * from {{ ref('stg_preference_votes') }} where preference is not null
),

voted_pairs as (
    select
        reward_model,
        dataset,
        pair_id,
        min(prompt_id) as prompt_id,
        min(slice) as slice,
        min(temperature) as temperature,
        cast(null as bigint) as ranking_id,
        bool_and(has_sides) as has_sides,
        bool_or(prompts_differ) as prompts_differ,
        case
            {% for preference in ['A', 'B', 'tie'] %}
                when 2 * {{ count_where('preference = ' ~ quoted(preference)) }} > count(*)
                    then '{{ preference }}'
            {% endfor %}
        end as majority,
        {% for column in side_columns %}
            min({{ column }}_a) as {{ column }}_a,
            min({{ column }}_b) as {{ column }}_b,
        {% endfor %}
        median(score_a) as score_a,
        median(score_b) as score_b
    from votes
    group by reward_model, dataset, pair_id
),

-- Any two responses of one ranking are a pair too.
rated_pairs as (
    select
        a.reward_model,
        a.dataset,
        {{ xor('a.item_id', 'b.item_id') }} as pair_id,
        a.prompt_id,
        a.slice,
        a.temperature,
        a.ranking_id,
        false as has_sides,
        false as prompts_differ,
        {{ winner('a.rating - b.rating') }} as majority,
        {% for column in side_columns %}
            a.{{ column }} as {{ column }}_a,
            b.{{ column }} as {{ column }}_b,
        {% endfor %}
        a.score as score_a,
        b.score as score_b
    from {{ ref('int_card_items') }} as a
    inner join {{ ref('int_card_items') }} as b
        on
            a.reward_model = b.reward_model and a.dataset = b.dataset
            and a.ranking_id = b.ranking_id and a.item_id < b.item_id
),

pairs as (
    select * from voted_pairs
    union all
    select * from rated_pairs
),

-- A pair with two prompts or a missing score has no margin, so it enters no metric.
margins as (
    select
        *,
        coalesce(majority, 'tie') as human,
        case when not prompts_differ then score_a - score_b end as margin
    from pairs
)

select
    *,
    {{ winner('margin', var('model_tie_margin')) }} as model,
    case human when 'A' then margin when 'B' then -margin end as preferred_lead,
    1 / (1 + exp(-abs(margin) / nullif(temperature, 0))) as confidence
from margins
