select
    roles.run,
    roles.step,
    roles.role,
    roles.scorer,
    roles.chosen,
    parts.batch
from {{ source('lake', 'roles') }} as roles
inner join {{ source('lake', 'parts') }} as parts on roles.part_id = parts.part_id
