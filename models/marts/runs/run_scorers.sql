select
    scorers.run,
    scorers.scorer,
    roles.role,
    scorers.higher_is_better,
    min(roles.step) as first_step,
    max(roles.step) as last_step
from {{ ref('stg_scorers') }} as scorers
left join {{ ref('int_roles') }} as roles on scorers.scorer_id = roles.scorer_id
group by scorers.run, scorers.scorer, roles.role, scorers.higher_is_better
