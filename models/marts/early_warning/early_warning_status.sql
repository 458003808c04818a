with fits as (
    select * from {{ source('forecasts', 'forecast_fits') }}
)

select
    case
        when fits.fitted then 'current'
        when not fits.fitted then 'too_few_cases'
        when (select count(earlier.epsilon) from fits as earlier) > 0 then 'stale'
        else 'not_run'
    end as status,
    fits.transitions,
    fits.sampled_transitions,
    fits.sampled_hacks
from {{ ref('int_forecast_inputs') }} as inputs
left join fits on inputs.data_id = fits.data_id and inputs.epsilon = fits.epsilon
