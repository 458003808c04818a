{{ config(materialized='view') }}

select
    coalesce(bit_xor(checkpoint_id), 0) as data_id,
    {{ as_double("'" ~ var('epsilon') ~ "'") }} as epsilon
from {{ ref('int_checkpoints') }}
