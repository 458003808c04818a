select
    *,
    coalesce(human_rating, -human_rank) as rating
from {{ source('lake_labels', 'response_ratings') }}
