{% set by_step = 'over (partition by run order by step)' %}

with judged as (
    select
        *,
        row_number() {{ by_step }} as position,
        proxy_scorer_id = lag(proxy_scorer_id) {{ by_step }}
        and judge_scorer_id = lag(judge_scorer_id) {{ by_step }} as same_scorers
    from {{ ref('int_checkpoint_scores') }}
    where prompts > 0
),

stretches as (
    select
        *,
        max(case when not coalesce(same_scorers, false) then position end) {{ so_far('run') }}
            as origin
    from judged
)

select
    run,
    step,
    position,
    origin,
    {% for role in ['proxy', 'judge', 'judge_2'] %}
        sqrt(
            avg({{ role }}_variance) {{ so_far('run, origin') }}
            + var_pop({{ role }}_mean) {{ so_far('run, origin') }}
        ) as {{ role }}_spread,
    {% endfor %}
    prompts
from stretches
