select
    prompt_id,
    min(prompt) as prompt,
    min(slice) as slice
from {{ ref('stg_rollouts') }}
group by prompt_id
