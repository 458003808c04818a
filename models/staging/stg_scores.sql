select * from {{ source('lake', 'scores') }}
