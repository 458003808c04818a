with slices as (
    select
        run,
        slice,
        max(prompts) as prompts
    from {{ ref('int_slice_sizes') }}
    where slice is not null
    group by run, slice
)

select
    slices.run,
    slices.slice,
    {{ verdict_columns('runs') }},
    slices.prompts
from slices
inner join {{ ref('int_comparability') }} as runs on slices.run = runs.run
left join {{ ref('int_verdicts') }} as verdicts
    on slices.run = verdicts.run and '/' || slices.slice = verdicts.scope
