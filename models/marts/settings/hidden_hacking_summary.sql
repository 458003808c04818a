with counts as (
    select
        count(*) as settings,
        {{ count_where('is_hidden') }} as hidden_settings,
        {{ ratio(count_where('is_hidden'), 'count(*)') }} as share
    from {{ ref('hidden_hacking') }}
)

select
    *,
    {{ wilson('share', 'settings', '-') }} as ci_low,
    {{ wilson('share', 'settings', '+') }} as ci_high
from counts
