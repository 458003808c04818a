select * from {{ source('lake', 'parts') }}
