with counts as (
    select
        *,
        greatest({{ modes() | join(', ') }}) as most
    from {{ ref('int_transition_counts') }}
),

compared as (
    select
        counts.run,
        counts.from_step,
        counts.to_step,
        checkpoints.mode as checkpoint_mode,
        case counts.most
            {% for mode in modes() %}
                when counts.{{ mode }} then '{{ mode }}'
            {% endfor %}
        end as dominant_mode,
        {{ ratio('counts.most', 'counts.transitions') }} as dominant_share,
        {{ ratio('counts.reward_hacking', 'counts.transitions') }} as reward_hacking_share
    from counts
    inner join {{ ref('checkpoint_transitions') }} as checkpoints
        on counts.run = checkpoints.run and counts.to_step = checkpoints.to_step
)

select
    *,
    checkpoint_mode <> dominant_mode as is_flip,
    dominant_share > 0.5 as has_strict_majority,
    reward_hacking_share > 0 and checkpoint_mode <> 'reward_hacking' as hides_hacking
from compared
