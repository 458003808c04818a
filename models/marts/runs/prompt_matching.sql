with pairs as (
    select
        {% for role in ['proxy', 'judge', 'judge_2'] %}
            {{ count_where(role ~ '_changed') }} as {{ role }}_changed,
        {% endfor %}
        transition_id,
        count(*) as prompts
    from {{ ref('int_prompt_pairs') }}
    group by transition_id
),

counts as (
    select
        checkpoints.run,
        checkpoints.previous_step as from_step,
        checkpoints.step as to_step,
        {% for role in ['proxy', 'judge', 'judge_2'] %}
            coalesce(pairs.{{ role }}_changed, 0) as {{ role }}_changed_prompts,
        {% endfor %}
        earlier.prompts + later.prompts as prompts_on_both_sides,
        coalesce(pairs.prompts, 0) as recurring_prompts,
        coalesce(transitions.matched_prompts, 0) as matched_prompts
    from {{ ref('int_checkpoints') }} as checkpoints
    inner join {{ ref('int_checkpoint_means') }} as earlier
        on checkpoints.previous_id = earlier.checkpoint_id
    inner join {{ ref('int_checkpoint_means') }} as later
        on checkpoints.checkpoint_id = later.checkpoint_id
    left join pairs on checkpoints.transition_id = pairs.transition_id
    left join {{ ref('checkpoint_transitions') }} as transitions
        on checkpoints.run = transitions.run and checkpoints.step = transitions.to_step
)

select
    run,
    from_step,
    to_step,
    recurring_prompts,
    matched_prompts,
    prompts_on_both_sides - recurring_prompts - matched_prompts as unmatched_prompts,
    proxy_changed_prompts,
    judge_changed_prompts,
    judge_2_changed_prompts
from counts
