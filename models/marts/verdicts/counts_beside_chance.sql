{% for metric, hits, trials, chance in [
    ('reward_hacking', 'reward_hacking', 'transitions', 'chance_hacking'),
    ('disagreement', 'disagreement', 'judged_twice', 'chance_disagreement'),
] %}
    select
        run,
        '{{ metric }}' as metric,
        {{ total(hits) }} as hits,
        {{ total(trials) }} as trials,
        sum({{ chance }}) as chance_hits
    from {{ ref('int_transition_counts') }}
    group by run
    having sum({{ trials }}) > 0
    union all
{% endfor %}
select
    run,
    'repeated_prompts' as metric,
    repeated_prompts as hits,
    prompts as trials,
    chance_repeated_prompts as chance_hits
from {{ ref('repeated_hacking') }}
where run is not null
