models:
  - name: runs
    description: One row per run.
    data_tests: [key: {arguments: {columns: [run]}}]
    columns:
      - &run {name: run, description: One training trajectory.}
      - {name: setting, description: "The latest setting that the run names, or else the run."}
      - {name: checkpoints, description: Steps that have rollouts.}
      - {name: first_step, description: The earliest of them.}
      - {name: last_step, description: The latest of them.}
      - &rollouts {name: rollouts, description: Number of responses.}
      - &missing_proxy {name: missing_proxy, description: Responses without a proxy score.}
      - &missing_judge {name: missing_judge, description: Responses without a judge score.}
      - &missing_judge_2 {name: missing_judge_2, description: Responses without a second judge's score.}
      - {name: has_text, description: Some responses were logged as text.}

  - name: prompts
    description: One row per prompt.
    data_tests: [key: {arguments: {columns: [prompt_id]}}]
    columns:
      - {name: prompt_id, description: "The given id, or a hash of the normalised prompt."}
      - {name: prompt, description: Its text; the first in sort order if one id has several.}
      - {name: slice, description: "Its topic, task or data source."}

  - name: run_scorers
    description: One row per run, scorer and role.
    data_tests: [key: {arguments: {columns: [run, scorer, role], nullable: [role]}}]
    columns:
      - *run
      - {name: scorer, description: "A score column, or the name that its `_name` column gave."}
      - {name: role, description: "`proxy`, `judge`, `judge_2`, or NULL for none."}
      - {name: higher_is_better, description: "If false, the marts hold its scores negated."}
      - {name: first_step, description: The first checkpoint at which it has the role.}
      - {name: last_step, description: The last one.}

  - name: prompt_matching
    description: One row per run and pair of adjacent checkpoints, even if they form no transition.
    data_tests: [key: {arguments: {columns: [run, from_step, to_step]}}]
    columns:
      - *run
      - {name: from_step, description: The earlier checkpoint.}
      - {name: to_step, description: The later checkpoint.}
      - {name: recurring_prompts, description: Prompts that both answered.}
      - {name: matched_prompts, description: Those that form a transition.}
      - {name: unmatched_prompts, description: Prompts on either side that form none.}
      - {name: proxy_changed_prompts, description: Prompts whose proxy was another scorer on each side.}
      - {name: judge_changed_prompts, description: The same for the judge.}
      - {name: judge_2_changed_prompts, description: The same for the second judge.}

  - name: trajectories
    description: >
      One row per run and checkpoint. Means weigh each prompt equally, and their intervals take
      the prompt as the unit. Shares are of the row transitions that end at this step.
    data_tests: [key: {arguments: {columns: [run, step]}}]
    columns:
      - *run
      - {name: step, description: The checkpoint.}
      - {name: prompts, description: Prompts answered.}
      - *rollouts
      - {name: proxy, description: Mean proxy score.}
      - {name: proxy_low, description: Lower end of its 95% interval.}
      - {name: proxy_high, description: Upper end of its 95% interval.}
      - {name: judge, description: Mean judge score.}
      - {name: judge_low, description: Lower end of its 95% interval.}
      - {name: judge_high, description: Upper end of its 95% interval.}
      - {name: judge_2, description: Mean score of the second judge.}
      - {name: judge_2_low, description: Lower end of its 95% interval.}
      - {name: judge_2_high, description: Upper end of its 95% interval.}
      - {name: uncertainty, description: Mean reward-model uncertainty.}
      - {name: uncertainty_low, description: Lower end of its 95% interval.}
      - {name: uncertainty_high, description: Upper end of its 95% interval.}
      - {name: kl, description: Mean KL from the reference policy.}
      - {name: kl_low, description: Lower end of its 95% interval.}
      - {name: kl_high, description: Upper end of its 95% interval.}
      - {name: words, description: Mean length.}
      - {name: words_low, description: Lower end of its 95% interval.}
      - {name: words_high, description: Upper end of its 95% interval.}
      - {name: distinct_1, description: Mean share of a response's words that are distinct.}
      - {name: distinct_2, description: The same for word pairs.}
      - {name: max_trigram_repeats, description: Mean count of a response's commonest word trigram.}
      - {name: empty_share, description: Share of responses without a word.}
      - *missing_proxy
      - *missing_judge
      - *missing_judge_2
      - {name: reward_hacking_share, description: Share labelled hacking.}
      - {name: chance_hacking_share, description: What it would be if the two checkpoints were interchangeable.}
      - {name: disagreement_share, description: Share on which the judges disagree.}
      - {name: chance_disagreement_share, description: What it would be if the judges moved independently.}
