with shares as (
    select
        reward_model,
        dataset,
        annotator,
        other_annotator,
        count(*) as pairs,
        avg(annotator_agreement) as agreement,
        0
        {% for choice in ['A', 'B', 'tie'] %}
            + avg({{ indicator('preference = ' ~ quoted(choice)) }})
            * avg({{ indicator('other_preference = ' ~ quoted(choice)) }})
        {% endfor %} as chance_agreement
    from {{ ref('int_card_vote_pairs') }}
    group by reward_model, dataset, annotator, other_annotator
)

select
    *,
    {{ ratio('agreement - chance_agreement', '1 - chance_agreement') }} as cohen_kappa
from shares
