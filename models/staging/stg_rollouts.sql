select * from {{ source('lake', 'rollouts') }}
