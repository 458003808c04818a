{{ config(materialized='by_id', unique_key='transition_analysis_id') }}
{% set changes = ['delta_proxy', 'delta_judge', 'delta_judge_2'] %}

with transitions as (
    {{ pending_transitions('transition_analysis_id') }}
)

-- Changes between the same two epsilons get the same labels, so one of them can stand for all.
select
    {% for change in changes %}
        min({{ change }}) as {{ change }},
    {% endfor %}
    {% for measure in ['words', 'delta_words'] %}
        sum({{ measure }}) filter (where delta_words is not null) as {{ measure }},
        sum({{ measure }} * {{ measure }}) filter (where delta_words is not null)
            as {{ measure }}_squared,
    {% endfor %}
    transition_analysis_id,
    run,
    from_step,
    to_step,
    mode,
    judges_disagree,
    judge_sign,
    judge_2_sign,
    count(*) as transitions,
    count(delta_words) as with_text
from transitions
group by
    {% for change in changes %}
        {{ epsilons_passed(change) }},
    {% endfor %}
    transition_analysis_id, run, from_step, to_step, mode, judges_disagree, judge_sign, judge_2_sign
