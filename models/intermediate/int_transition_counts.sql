with counts as (
    select
        run,
        from_step,
        to_step,
        {% for mode in modes() %}
            {{ total("case when mode = '" ~ mode ~ "' then transitions end") }} as {{ mode }},
        {% endfor %}
        {% for name, condition in {
            'disagreement': 'judges_disagree',
            'judged_twice': 'judge_2_sign is not null',
            'judge_rose': 'judge_sign = 1 and judge_2_sign is not null',
            'judge_fell': 'judge_sign = -1 and judge_2_sign is not null',
            'judge_2_rose': 'judge_2_sign = 1',
            'judge_2_fell': 'judge_2_sign = -1',
        }.items() %}
            {{ total('case when ' ~ condition ~ ' then transitions end') }} as {{ name }},
        {% endfor %}
        {{ total('transitions') }} as transitions
    from {{ ref('int_transition_cells') }}
    group by run, from_step, to_step
)

select
    *,
    -- If nothing changed, the two checkpoints could be swapped, which swaps these two modes.
    (reward_hacking + proxy_under_alignment) / 2 as chance_hacking,
    -- What two judges would give that move as often as these do, but independently.
    {{ ratio('judge_rose * judge_2_fell + judge_fell * judge_2_rose', 'judged_twice') }}
        as chance_disagreement
from counts
