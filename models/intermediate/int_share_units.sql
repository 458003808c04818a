{{ config(materialized='view') }}

with runs as (
    select
        runs.run,
        runs.setting,
        count(*) over (partition by runs.setting) > 1 as by_run
    from {{ ref('runs') }} as runs
    where runs.run in (select counts.run from {{ ref('int_transition_counts') }} as counts)
),

units as (
    {% for model, unit in [('int_transition_counts', 'run'), ('int_prompt_counts', 'prompt_id')] %}
        select
            runs.setting,
            '{{ unit | replace("_id", "") }}' as unit,
            counts.{{ unit }} as unit_id,
            {% for count in ['reward_hacking', 'transitions', 'disagreement', 'judged_twice'] %}
                {{ total('counts.' ~ count) }} as {{ count }},
            {% endfor %}
            runs.by_run
        from {{ ref(model) }} as counts
        inner join runs on counts.run = runs.run and {{ 'not' if unit != 'run' }} runs.by_run
        group by runs.setting, runs.by_run, counts.{{ unit }}
        {{ 'union all' if not loop.last }}
    {% endfor %}
)

select
    setting, unit, unit_id,
    'reward_hacking' as metric, reward_hacking as hits, transitions as trials
from units
union all
select
    setting, unit, unit_id,
    'judges_disagree' as metric, disagreement as hits, judged_twice as trials
from units
where judged_twice > 0
