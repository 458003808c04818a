{{ config(materialized='view') }}

with changes as (
    {% for model in ['int_group_changes', 'int_bridged_changes'] %}
        select run, step, slice, prompt_group, proxy, judge, judge_2, span, largest_judge_change
        from {{ ref(model) }}
        {{ 'union all' if not loop.last }}
    {% endfor %}
)

select
    changes.*,
    judged.position
from changes
inner join {{ ref('int_judged_checkpoints') }} as judged
    on changes.run = judged.run and changes.step = judged.step
where judged.position > judged.origin
