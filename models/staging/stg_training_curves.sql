select
    curves.run,
    curves.step,
    curves.metric,
    max_by(curves.value, parts.batch) as value
from {{ source('lake', 'training_curves') }} as curves
inner join {{ source('lake', 'parts') }} as parts on curves.part_id = parts.part_id
group by curves.run, curves.step, curves.metric
