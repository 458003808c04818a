select
    checkpoints.run,
    checkpoints.previous_step as from_step,
    checkpoints.step as to_step,
    overlap.recurring_prompts,
    coalesce(transitions.matched_prompts, 0) as matched_prompts,
    overlap.prompts - coalesce(transitions.matched_prompts, 0) as unmatched_prompts,
    overlap.proxy_changed_prompts,
    overlap.judge_changed_prompts,
    overlap.judge_2_changed_prompts
from {{ ref('int_checkpoints') }} as checkpoints
inner join {{ ref('int_prompt_overlap') }} as overlap
    on checkpoints.transition_id = overlap.transition_id
left join {{ ref('checkpoint_transitions') }} as transitions
    on checkpoints.run = transitions.run and checkpoints.step = transitions.to_step
