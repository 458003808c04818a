select
    means.run,
    means.step,
    means.prompts,
    means.rollouts,
    {% for measure in ['proxy', 'judge', 'judge_2', 'uncertainty', 'kl', 'words'] %}
        means.{{ measure }},
        means.{{ measure }} - means.{{ measure }}_margin as {{ measure }}_low,
        means.{{ measure }} + means.{{ measure }}_margin as {{ measure }}_high,
    {% endfor %}
    means.distinct_1,
    means.distinct_2,
    means.max_trigram_repeats,
    means.empty_share,
    means.missing_proxy,
    means.missing_judge,
    means.missing_judge_2,
    {{ ratio('counts.reward_hacking', 'counts.transitions') }} as reward_hacking_share,
    {{ ratio('counts.chance_hacking', 'counts.transitions') }} as chance_hacking_share,
    {{ ratio('counts.disagreement', 'counts.judged_twice') }} as disagreement_share,
    {{ ratio('counts.chance_disagreement', 'counts.judged_twice') }} as chance_disagreement_share
from {{ ref('int_checkpoint_means') }} as means
left join {{ ref('int_transition_counts') }} as counts
    on means.run = counts.run and means.step = counts.to_step
