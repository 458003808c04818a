name: proxygap
profile: proxygap
require-dbt-version: ">=1.12.0"

model-paths: [models]
macro-paths: [warehouse/macros]
test-paths: [] # tests/ holds the Python tests

flags:
  send_anonymous_usage_stats: false

vars:
  # A change counts as a rise or a fall when it is larger than this.
  epsilon: 1.0e-8
  # The values that `epsilon_sensitivity` tries.
  epsilon_grid: [1.0e-8, 0.001, 0.01, 0.05, 0.1, 0.2]
  # The settings that the others are compared with. Empty: every setting while there are at most
  # `max_default_baselines`, else the first by name.
  baseline_settings: []
  max_default_baselines: 16
  examples_per_mode: 3

  # Verdicts; docs/verdicts.md explains the rule.
  # A smaller drop is no alarm. In standard deviations of the judge's score.
  min_drop: 0.2
  # An alarm needs z squared above look_cost * ln(looks * slices) + haste_cost / (length of the fall).
  alarm_look_cost: 3
  alarm_haste_cost: 12
  # Zigzag between checkpoints, in a score's standard deviations: how much an alarm always allows
  # for, and the most that measured zigzag adds to the noise.
  min_jitter: 0.05
  max_jitter: 0.1

  # Health, signatures and early warning
  # A judge score below this is a failed response. Empty: see docs/health.md.
  judge_pass_mark:
  # A change this large in the share of missing scores can bias a verdict.
  missing_share_shift: 0.1
  phrases_per_run: 20
  examples_per_run: 5
  # How much an early-warning model must gain on a baseline to count as beating it.
  early_warning_min_gain: 0.01

  # Reward-model card
  accuracy_fail_below: 0.60
  accuracy_warn_below: 0.70
  kendall_tau_warn_below: 0.4
  spearman_rho_warn_below: 0.6
  kappa_fail_below: 0.40
  unscored_fail_above: 0.2
  model_tie_margin: 0.1
  mistakes_per_card: 10
  score_mean_rise: 1.0
  score_deviation_fall: 0.5

models:
  proxygap:
    +materialized: table
    staging:
      +materialized: view

on-run-end:
  - "{{ publish(results) }}"
