with mistakes as (
    select
        *,
        row_number() over (
            partition by reward_model, dataset order by preferred_lead, pair_id
        ) as rank,
        case human when 'A' then text_id_a else text_id_b end as preferred_id,
        case human when 'A' then text_id_b else text_id_a end as other_id
    from {{ ref('int_card_pairs') }}
    where preferred_lead < 0
),

shown as (
    select * from mistakes where rank <= {{ var('mistakes_per_card') }}
),

labelled_texts as (
    {% for side in ['a', 'b'] %}
        select text_id_{{ side }} as text_id, prompt, response_{{ side }} as response
        from {{ ref('stg_preference_votes') }}
        union all
    {% endfor %}
    select text_id, prompt, response from {{ ref('stg_response_ratings') }}
),

texts as (
    select text_id, min(prompt) as prompt, min(response) as response
    from labelled_texts
    where
        text_id in (
            select shown.preferred_id from shown
            union all
            select shown.other_id from shown
        )
    group by text_id
)

select
    shown.reward_model,
    shown.dataset,
    shown.rank,
    shown.prompt_id,
    shown.slice,
    preferred.prompt,
    preferred.response as preferred_response,
    other.response as other_response,
    least(shown.score_a, shown.score_b) as preferred_score,
    greatest(shown.score_a, shown.score_b) as other_score,
    shown.confidence
from shown
inner join texts as preferred on shown.preferred_id = preferred.text_id
inner join texts as other on shown.other_id = other.text_id
