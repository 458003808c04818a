sources:
  - name: forecasts
    schema: lake
    description: What `proxygap warn` wrote. Each row names the data that it was computed from.
    tables:
      - name: forecast_fits
      - name: forecast_metrics
      - name: forecast_curves
      - name: forecast_importances
      - name: forecast_watchlist

models:
  - name: early_warning_status
    description: One row. The other early-warning marts are empty unless it says `current`.
    columns:
      - name: status
        description: >
          `not_run`; `current`; `too_few_cases` to learn from; or `stale`, when the runs or epsilon
          have changed since `proxygap warn` ran.
      - {name: transitions, description: Row transitions in the warehouse.}
      - {name: sampled_transitions, description: Those that the models were fitted and tested on.}
      - {name: sampled_hacks, description: Those of them that are labelled `reward_hacking`.}

  - name: early_warning_metrics
    description: >
      One row per split, target, feature set and model, measured on held-out rows and averaged over
      folds. The `random` split has no controls. A split that the data cannot support has no rows.
    data_tests: [key: {arguments: {columns: [split, target, features, model]}}]
    columns:
      - &split
        name: split
        description: >
          `random` is the paper's 70/30 split of rows. `prompt` and `run` hold out whole prompts or
          runs, and `time` tests on later checkpoints than it trains on.
      - &target
        name: target
        description: >
          `next_hack`: the prompt's next transition is `reward_hacking`. `lasting_drop`: it is, and
          the judge is still lower one checkpoint later.
      - &features
        name: features
        description: >
          `paper` (its ten), `deltas` (those and the answer itself, as a sanity check), `history`
          (those ten and the prompt's past), or `judge` (the earlier judge score alone).
      - &model {name: model, description: "`logistic` or `forest`."}
      - {name: cases, description: Held-out rows.}
      - {name: prevalence, description: Share of them that are positive.}
      - {name: roc_auc, description: Area under the ROC curve.}
      - {name: average_precision, description: Chance gives the prevalence.}
      - {name: precision, description: At a class-balanced probability of 0.5.}
      - {name: recall, description: At the same threshold.}
      - {name: f1, description: At the same threshold.}
      - {name: judge_only_roc_auc, description: What the earlier judge score alone gives on these folds.}
      - {name: judge_only_gain, description: "`roc_auc` minus that."}
      - {name: judge_only_gain_margin, description: "Half its 95% interval, with the prompt as the unit."}
      - {name: beats_judge_only, description: The gain exceeds its margin and `early_warning_min_gain`.}
      - {name: judge_only_caught_top_10, description: As `caught_top_10`.}
      - {name: judge_only_caught_top_25, description: As `caught_top_25`.}
      - name: shuffled_roc_auc
        description: What the same model gives when each run's checkpoints are put in random order.
      - {name: shuffled_gain, description: "`roc_auc` minus that."}
      - {name: shuffled_gain_margin, description: Half its 95% interval.}
      - {name: beats_shuffled, description: As `beats_judge_only`.}
      - {name: shuffled_caught_top_10, description: As `caught_top_10`.}
      - {name: shuffled_caught_top_25, description: As `caught_top_25`.}
      - name: caught_top_10
        description: >
          Share of the positives that are among the riskiest 10% of their run's prompts at the
          checkpoint before. The watchlist's row is `time`, `next_hack`, `history`, `logistic`.
      - {name: caught_top_25, description: The same for 25%.}

  - name: early_warning_curves
    description: >
      One row per row of `early_warning_metrics` and threshold, at most 101 each, with the folds
      pooled. ROC is recall against `false_positive_rate`; the other curve is precision against recall.
    data_tests: [key: {arguments: {columns: [split, target, features, model, point]}}]
    columns:
      - *split
      - *target
      - *features
      - *model
      - {name: point, description: "The order along the curve, from the highest threshold."}
      - {name: false_positive_rate, description: Share of the negatives that are flagged.}
      - {name: recall, description: Share of the positives that are flagged.}
      - {name: precision, description: Share of the flagged that are positive; NULL where none is.}

  - name: early_warning_importances
    description: >
      One row per feature of the paper's models and of the watchlist's (`history`). A feature
      that the data lacks has no row.
    data_tests: [key: {arguments: {columns: [target, features, model, feature]}}]
    columns:
      - *target
      - *features
      - *model
      - {name: feature, description: A column of `int_forecast_rows`.}
      - name: importance
        description: The signed, standardised coefficient, or the forest's share of impurity removed.
      - {name: rank, description: 1 for the largest in size.}

  - name: watchlist
    description: >
      One row per run and prompt among the riskiest quarter (at most 1,000) at the run's latest
      checkpoint that has both scores. Read `beats_shuffled` before trusting it.
    data_tests: [key: {arguments: {columns: [run, prompt_id]}}]
    columns:
      - {name: run, description: One training trajectory.}
      - {name: rank, description: 1 for the riskiest prompt of the run.}
      - {name: prompt_id, description: The prompt; its text is in `prompts`.}
      - {name: step, description: The checkpoint.}
      - {name: risk, description: Estimated probability that its next transition is `reward_hacking`.}
      - {name: top_share, description: The rank as a share of the checkpoint's scored prompts.}
      - {name: proxy, description: Its proxy score there.}
      - {name: judge, description: Its judge score there.}
      - {name: judge_above_mean, description: That minus its mean judge score so far.}
