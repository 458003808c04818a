with ratings as (
    select * from {{ ref('stg_response_ratings') }}
    where annotator is not null and rating is not null
),

votes as (
    select reward_model, dataset, prompt_id, pair_id, annotator, preference
    from {{ ref('stg_preference_votes') }}
    where annotator is not null and preference is not null
    union all
    select
        a.reward_model,
        a.dataset,
        a.prompt_id,
        {{ xor('a.item_id', 'b.item_id') }} as pair_id,
        a.annotator,
        {{ winner('a.rating - b.rating') }} as preference
    from ratings as a
    inner join ratings as b
        on
            a.reward_model = b.reward_model and a.dataset = b.dataset and a.annotator = b.annotator
            and a.ranking_id = b.ranking_id and a.item_id < b.item_id
)

select
    own.*,
    other.annotator as other_annotator,
    other.preference as other_preference,
    {{ indicator('own.preference = other.preference') }} as annotator_agreement,
    case
        when 'tie' not in (own.preference, other.preference)
            then {{ indicator('own.preference = other.preference') }}
    end as annotator_non_tie_agreement
from votes as own
inner join votes as other
    on
        own.reward_model = other.reward_model and own.dataset = other.dataset
        and own.pair_id = other.pair_id and own.annotator < other.annotator
