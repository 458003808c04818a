with decided as (
    select
        *,
        {{ indicator('preferred_lead > 0') }} as is_right,
        case human when 'A' then text_id_a else text_id_b end as preferred_id
    from {{ ref('int_card_pairs') }}
    where preferred_lead is not null
),

paired as (
    select
        own.reward_model,
        other.reward_model as other_model,
        own.dataset,
        own.prompt_id,
        own.is_right - other.is_right as value
    from decided as own
    inner join decided as other
        on
            own.dataset = other.dataset and own.pair_id = other.pair_id
            and own.preferred_id = other.preferred_id and own.reward_model <> other.reward_model
),

differences as (
    {{ mean_by_prompt('paired', ['reward_model', 'other_model', 'dataset'], is_share='false') }}
)

select
    reward_model,
    other_model,
    dataset,
    n as pairs,
    value as accuracy_difference,
    ci_low,
    ci_high,
    case when ci_low > 0 then 'better' when ci_high < 0 then 'worse' else 'unclear' end as reading
from differences
