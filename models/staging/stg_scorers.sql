select
    part_id as scorer_id,
    run,
    scorer,
    higher_is_better,
    case when higher_is_better then 1 else -1 end as direction
from {{ source('lake', 'scorers') }}
