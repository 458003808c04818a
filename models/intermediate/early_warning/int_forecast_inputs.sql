{{ config(materialized='view') }}

-- A sum, because a run's roles are in each of its checkpoints' ids and would cancel in an XOR.
select
    {{ total('checkpoint_id % 1000000000000') }} as data_id,
    {{ as_double("'" ~ var('epsilon') ~ "'") }} as epsilon
from {{ ref('int_checkpoints') }}
