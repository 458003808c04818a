select
    reward_model,
    dataset,
    ranking_id,
    item_id,
    {% for column in ['prompt_id', 'slice', 'temperature', 'text_id', 'input_id', 'characters'] %}
        min({{ column }}) as {{ column }},
    {% endfor %}
    avg(rating) as rating,
    median(score) as score
from {{ ref('stg_response_ratings') }}
where rating is not null
group by reward_model, dataset, ranking_id, item_id
