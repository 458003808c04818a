{{ config(materialized='view') }}

select * from {{ ref('int_prompt_pairs') }}
where delta_proxy is not null and delta_judge is not null
