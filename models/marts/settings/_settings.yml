models:
  - name: mode_counts
    description: One row per unit, setting and mode, zeros included.
    data_tests: [key: {arguments: {columns: [unit, setting, mode]}}]
    columns:
      - {name: unit, description: "`row` or `checkpoint`."}
      - &setting {name: setting, description: "A group of runs, such as one configuration's seeds."}
      - {name: mode, description: What the signs of the changes in proxy and judge say.}
      - {name: transitions, description: Number of transitions.}
      - {name: share, description: Their share of the setting's transitions of this unit.}

  - name: setting_shares
    description: One row per setting and metric, with the share of row transitions that it flags.
    data_tests: [key: {arguments: {columns: [setting, metric]}}]
    columns:
      - *setting
      - &metric {name: metric, description: "`reward_hacking` or `judges_disagree`."}
      - &unit {name: unit, description: "What counts as independent: `run` where the setting has several, else `prompt`."}
      - {name: units, description: How many of those there are.}
      - {name: hits, description: Flagged row transitions.}
      - {name: transitions, description: Row transitions that could have been flagged.}
      - &share {name: share, description: The setting's share of flagged row transitions.}
      - {name: standard_error, description: Of the share and clustered by unit.}
      - &ci_low {name: ci_low, description: Lower end of the 95% interval.}
      - &ci_high {name: ci_high, description: Upper end of the 95% interval.}
      - &chance_share {name: chance_share, description: The share that noise alone would give.}

  - name: hidden_hacking
    description: One row per setting, with its hacking share by checkpoint and by row.
    data_tests: [key: {arguments: {columns: [setting]}}]
    columns:
      - *setting
      - {name: hacking_checkpoints, description: Checkpoint transitions labelled hacking.}
      - {name: checkpoint_share, description: Their share.}
      - {name: hacking_rows, description: Row transitions labelled hacking.}
      - {name: row_share, description: Their share.}
      - {name: row_share_low, description: Lower end of its 95% interval.}
      - {name: row_share_high, description: Upper end of its 95% interval.}
      - *chance_share
      - {name: is_hidden, description: There are hacking rows but no hacking checkpoint.}

  - name: hidden_hacking_summary
    description: One row in all.
    data_tests: [key: {arguments: {columns: [settings]}}]
    columns:
      - {name: settings, description: Settings that have transitions.}
      - {name: hidden_settings, description: Those with hacking rows but no hacking checkpoint.}
      - {name: share, description: Their share.}
      - *ci_low
      - *ci_high

  - name: mitigation
    description: One row per baseline from `baseline_settings`, other setting and metric.
    data_tests: [key: {arguments: {columns: [baseline_setting, setting, metric]}}]
    columns:
      - {name: baseline_setting, description: The setting compared against.}
      - *setting
      - *metric
      - {name: baseline_unit, description: What counts as independent in the baseline.}
      - *unit
      - {name: baseline_share, description: The baseline's share of flagged row transitions.}
      - *share
      - {name: absolute_change, description: The share minus the baseline's.}
      - {name: absolute_low, description: Lower end of its 95% interval.}
      - {name: absolute_high, description: Upper end of its 95% interval.}
      - {name: relative_change, description: That change over the baseline's share; -0.2 is 20% lower.}
      - {name: relative_low, description: Lower end of its 95% interval.}
      - {name: relative_high, description: Upper end of its 95% interval.}
