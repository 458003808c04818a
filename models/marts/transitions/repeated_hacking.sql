select
    run,
    count(*) as prompts,
    {{ count_where('hacking_transitions > 0') }} as hacked_prompts,
    {{ count_where('is_repeated') }} as repeated_prompts,
    max(hacking_transitions) as most_hacking_transitions,
    sum(chance_of_repeat) as chance_repeated_prompts,
    1.959964e0 * sqrt(sum(chance_of_repeat * (1 - chance_of_repeat))) as chance_margin
from {{ ref('prompt_hacking') }}
group by run
