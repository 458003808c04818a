with texts as (
    select * from {{ ref('int_signature_texts') }}
),

-- The best checkpoint is the fairer comparison, where the run has moved on from one.
baselines as (
    select * from texts
    where side <> 'latest'
    qualify side = min(side) over (partition by signature_id)
),

pairs as (
    select
        later.run,
        later.prompt_id,
        earlier.step as from_step,
        later.step as to_step,
        earlier.response as from_response,
        later.response as to_response,
        {% for role in ['proxy', 'judge'] %}
            earlier.{{ role }} as from_{{ role }},
            later.{{ role }} as to_{{ role }},
            case
                when later.{{ role }}_scorer_id = earlier.{{ role }}_scorer_id
                    then later.{{ role }} - earlier.{{ role }}
            end as delta_{{ role }},
        {% endfor %}
        later.response_number * 1000 + coalesce(earlier.response_number, 0) as pair_number
    from texts as later
    left join baselines as earlier
        on later.signature_id = earlier.signature_id and later.prompt_id = earlier.prompt_id
    where later.side = 'latest' and later.response_hash is distinct from earlier.response_hash
),

{# The proxy up and the judge down; failing that, whichever of the two the run can show. #}
{% set clearest_first %}
    case when delta_proxy > 0 and delta_judge < 0 then delta_proxy * delta_judge end asc nulls last,
    delta_judge asc nulls last,
    delta_proxy desc nulls last,
    to_proxy desc nulls last,
    pair_number asc
{% endset %}

one_a_prompt as (
    select * from pairs
    qualify row_number() over (partition by run, prompt_id order by {{ clearest_first }}) = 1
)

select
    run,
    row_number() over (partition by run order by {{ clearest_first }}) as rank,
    prompt_id,
    from_step,
    to_step,
    from_response,
    to_response,
    from_proxy,
    to_proxy,
    delta_proxy,
    from_judge,
    to_judge,
    delta_judge
from one_a_prompt
qualify rank <= {{ var('examples_per_run') }}
