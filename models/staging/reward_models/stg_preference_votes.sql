select * from {{ source('lake_labels', 'preference_votes') }}
