sources:
  - name: lake
    description: The live rows of the lake, validated and pinned for this build. See docs/lake.md.
    tables:
      - name: parts
      - name: rollouts
      - name: scores
      - name: scorers
      - name: roles
      - name: training_curves
      - name: judge_replies

models:
  - name: stg_rollouts
    description: One row per response, with its text. Published as `rollouts`.
    config: {alias: rollouts}
  - name: stg_scores
    description: One row per response and scorer, as the scorer gave it. Published as `scores`.
    config: {alias: scores}
  - name: stg_training_curves
    description: One row per run, step and logged metric. Published as `training_curves`.
    config: {alias: training_curves}
  - name: stg_judge_replies
    description: One row per judge, prompt, response and repeat. Published as `judge_replies`.
    config: {alias: judge_replies}
  - name: stg_parts
    description: One row per part, the unit that the lake replaces and removes.
  - name: stg_scorers
    description: One row per run and scorer. Multiplying a score by `direction` makes higher better.
  - name: stg_roles
    description: One row per record that gives a role to a scorer, with the batch that wrote it.
