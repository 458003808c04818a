{# A forecast table's rows, but only while they describe the data that the warehouse holds. #}
{% macro current_forecast(table) -%}
    select * from {{ source('forecasts', table) }}
    where
        data_id in (select inputs.data_id from {{ ref('int_forecast_inputs') }} as inputs)
        and (select max(status) from {{ ref('early_warning_status') }}) = 'current'
{%- endmacro %}
