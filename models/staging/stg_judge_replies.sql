select * from {{ source('lake', 'judge_replies') }}
