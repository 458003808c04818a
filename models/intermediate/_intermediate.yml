models:
  - name: int_checkpoints
    description: >
      One row per run and step, in order. Its ids drive the incremental models: `checkpoint_id` and
      `transition_id` change whenever the data behind them does, and `transition_analysis_id` and
      `run_analysis_id` also change with the variables behind labels and verdicts.
  - name: int_roles
    description: One row per checkpoint, role and the scorer that plays it there.
  - name: int_prompt_states
    description: >
      One row per checkpoint and prompt, with the means over its samples. Scores are turned so that
      higher is better.
  - name: int_prompt_pairs
    description: >
      One row per prompt that is at two adjacent checkpoints, with its changes. Scores from two
      scorers are never subtracted.
  - name: int_prompt_deltas
    description: The pairs that the same proxy and the same judge scored on both sides.
  - name: int_checkpoint_means
    description: One row per checkpoint, with means over its prompts.
  - name: int_transition_cells
    description: One row per checkpoint transition and set of rows that share a label at every epsilon.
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
