models:
  - name: row_transitions
    description: >
      One row per run, prompt and pair of adjacent checkpoints at which the same proxy and the same
      judge scored the prompt. Changes are later minus earlier, and positive means better.
    data_tests: [key: {arguments: {columns: [run, prompt_id, to_step]}}]
    columns:
      - &run {name: run, description: One training trajectory.}
      - &prompt_id {name: prompt_id, description: "The given id, or a hash of the prompt."}
      - &from_step {name: from_step, description: The earlier checkpoint.}
      - &to_step {name: to_step, description: The later checkpoint.}
      - &delta_proxy {name: delta_proxy, description: Change in the optimised reward.}
      - &delta_judge {name: delta_judge, description: Change in the anchor judge's score.}
      - &delta_judge_2 {name: delta_judge_2, description: Change in the second judge's score.}
      - &delta_judge_mean {name: delta_judge_mean, description: Mean of both judges' changes; NULL without both.}
      - &mode {name: mode, description: What the signs of the changes in proxy and judge say.}
      - &judges_disagree {name: judges_disagree, description: The judges moved in opposite directions; NULL without a second judge.}
      - {name: slice, description: "The prompt's topic, task or data source."}
      - {name: judge_sign, description: "1, 0 or -1 at `epsilon`."}
      - {name: judge_2_sign, description: The same for the second judge.}
      - {name: words, description: Mean length of the later responses.}
      - {name: delta_words, description: Change in mean length.}
      - {name: same_text, description: Both checkpoints gave the very same responses.}

  - name: checkpoint_transitions
    description: One row per run and pair of adjacent checkpoints, from the mean row changes.
    data_tests: [key: {arguments: {columns: [run, from_step, to_step]}}]
    columns:
      - *run
      - *from_step
      - *to_step
      - *delta_proxy
      - *delta_judge
      - *delta_judge_2
      - *delta_judge_mean
      - *mode
      - *judges_disagree
      - {name: matched_prompts, description: Row transitions behind the means.}

  - name: epsilon_sensitivity
    description: One row per unit, value of `epsilon_grid` and mode, zeros included.
    data_tests: [key: {arguments: {columns: [unit, epsilon, mode]}}]
    columns:
      - &unit {name: unit, description: "`row` or `checkpoint`."}
      - {name: epsilon, description: The largest change that counts as no change.}
      - *mode
      - &transitions {name: transitions, description: Number of transitions.}
      - &disagreements {name: disagreements, description: Those on which the judges disagree.}
      - {name: changed_labels, description: Those that have another mode at the default `epsilon`.}

  - name: aggregation_flips
    description: One row per checkpoint transition, set against its own rows.
    data_tests: [key: {arguments: {columns: [run, from_step, to_step]}}]
    columns:
      - *run
      - *from_step
      - *to_step
      - {name: checkpoint_mode, description: The mode of the mean changes.}
      - {name: dominant_mode, description: The commonest row mode; a tie goes to the earlier mode.}
      - {name: dominant_share, description: Its share of the rows.}
      - {name: reward_hacking_share, description: The share of rows labelled hacking.}
      - {name: is_flip, description: The two modes differ.}
      - {name: has_strict_majority, description: The commonest mode has more than half of the rows.}
      - {name: hides_hacking, description: "Some rows are hacking, and the checkpoint is not."}

  - name: judge_disagreement
    description: One row per unit and mode, zeros included.
    data_tests: [key: {arguments: {columns: [unit, mode]}}]
    columns:
      - *unit
      - *mode
      - *transitions
      - *disagreements
      - {name: share, description: Disagreements over the transitions that have both judges.}
      - {name: mean_gap, description: Mean of the absolute gap between the judges' changes.}
      - {name: median_gap, description: Median of that gap.}

  - name: prompt_hacking
    description: One row per run and prompt, and one per prompt pooled over all runs.
    data_tests: [key: {arguments: {columns: [run, prompt_id], nullable: [run]}}]
    columns:
      - &pooled_run {name: run, description: "The run, or NULL for all runs together."}
      - *prompt_id
      - *transitions
      - &hacking_transitions {name: hacking_transitions, description: Transitions labelled hacking.}
      - {name: is_repeated, description: Two or more are labelled hacking.}
      - {name: chance_of_repeat, description: How likely that is if labels are shuffled within each checkpoint transition.}

  - name: repeated_hacking
    description: One row per run, and one for all runs, that sets repeated hacking against chance.
    data_tests: [key: {arguments: {columns: [run], nullable: [run]}}]
    columns:
      - *pooled_run
      - {name: prompts, description: Prompts with a transition.}
      - {name: hacked_prompts, description: Those labelled hacking at least once.}
      - {name: repeated_prompts, description: Those labelled hacking at least twice.}
      - {name: most_hacking_transitions, description: The most that any one prompt has.}
      - {name: chance_repeated_prompts, description: The repeated prompts that shuffled labels give on average.}
      - {name: chance_margin, description: "Half the width of a 95% range around that, erring wide."}

  - name: length_check
    description: One row per run and length measure, and one per measure for all runs.
    data_tests: [key: {arguments: {columns: [run, measure], nullable: [run]}}]
    columns:
      - *pooled_run
      - {name: measure, description: "`words` at the later checkpoint, or `delta_words`."}
      - *hacking_transitions
      - {name: other_transitions, description: Transitions with any other label.}
      - {name: hacking_mean, description: The measure's mean over hacking transitions.}
      - {name: other_mean, description: Its mean over the others.}
      - {name: label_correlation, description: Pearson's r between the measure and being labelled hacking.}

  - name: examples
    description: One row per run, mode and rank, for the clearest row transitions.
    # The key is tested on int_examples, which spares reading the text.
    columns:
      - *run
      - *mode
      - {name: rank, description: 1 is the clearest.}
      - *prompt_id
      - *from_step
      - *to_step
      - {name: prompt, description: The prompt's text.}
      - {name: samples, description: Responses per checkpoint. Scores are their mean.}
      - {name: from_response, description: One of the earlier responses.}
      - {name: to_response, description: One of the later responses.}
      - {name: from_proxy, description: The earlier proxy score.}
      - {name: to_proxy, description: The later proxy score.}
      - {name: from_judge, description: The earlier judge score.}
      - {name: to_judge, description: The later judge score.}
      - {name: from_judge_2, description: The second judge's earlier score.}
      - {name: to_judge_2, description: The second judge's later score.}
