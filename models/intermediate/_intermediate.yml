models:
  - name: int_checkpoints
    description: >
      One row per run and step, in order. `checkpoint_id` and `transition_id` change whenever the
      data behind them does, which drives the incremental models.
  - name: int_roles
    description: One row per checkpoint, role and the scorer that plays it there.
  - name: int_prompt_states
    description: >
      One row per checkpoint and prompt, with the means over its samples. Scores are turned so that
      higher is better.
  - name: int_prompt_deltas
    description: One row per prompt that the same proxy and judge scored at two adjacent checkpoints.
  - name: int_prompt_overlap
    description: One row per pair of adjacent checkpoints, with how their prompts and scorers overlap.
  - name: int_checkpoint_means
    description: One row per checkpoint, with means over its prompts.
  - name: int_transition_counts
    description: One row per checkpoint transition, with its rows counted by mode, and by chance.
  - name: int_prompt_counts
    description: One row per run and prompt, with its transitions counted.
  - name: int_share_units
    description: One row per setting, metric and independent unit.
  - name: int_setting_pairs
    description: One row per baseline, other setting and metric, with both shares' errors.
  - name: int_examples
    description: One row per run, mode and rank.
    data_tests: [key: {arguments: {columns: [run, mode, rank]}}]
