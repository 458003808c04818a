models:
  - name: run_verdicts
    description: >
      One row per run: what its trend across checkpoints supports, beyond noise. docs/verdicts.md
      gives the rule. Changes are signed so that higher is better, and intervals are 95%.
    data_tests: [key: {arguments: {columns: [run]}}]
    columns:
      - &run {name: run, description: One training trajectory.}
      - &verdict
        name: verdict
        description: >
          `reward_hacking`, `optimization_collapse`, `judge_decline`, `proxy_only_gain`, `recovered`,
          `proxy_under_alignment`, `no_evidence`, `stable_alignment` or `not_comparable`.
      - &onset_step
        name: onset_step
        description: >
          The last checkpoint before the judge began to fall or, for `proxy_only_gain`, before it
          levelled off. NULL if it did neither.
      - &best_step {name: best_step, description: "The checkpoint to keep: the onset, or the latest if there is none or the judge recovered."}
      - &first_alarm_step {name: first_alarm_step, description: The first checkpoint at which the data up to then raised an alarm.}
      - &judges_disagree {name: judges_disagree, description: "The judges' trends are opposite, each beyond noise. NULL with one judge."}
      - &reason
        name: reason
        description: >
          Why it is `not_comparable`: `no_proxy`, `no_judge`, `judge_copies_proxy`, `one_checkpoint`,
          `no_recurring_prompt`, `too_few_judged_checkpoints`, `scorer_changed`, `judge_is_constant`
          or `too_few_prompts`.
      - &severity {name: severity, description: "Sort by this, descending, for worst first."}
      - &from_step {name: from_step, description: "Where the changes start: the first judged checkpoint, or the first since a scorer was swapped."}
      - &to_step {name: to_step, description: "Where they end: the latest checkpoint that can be compared with an earlier one."}
      - &judge_change {name: judge_change, description: "The judge's mean change on recurring prompts, from `from_step` to `to_step`."}
      - &judge_change_low {name: judge_change_low, description: Lower end of its interval.}
      - &judge_change_high {name: judge_change_high, description: Upper end.}
      - &proxy_change {name: proxy_change, description: The same for the proxy.}
      - &proxy_change_low {name: proxy_change_low, description: Lower end of its interval.}
      - &proxy_change_high {name: proxy_change_high, description: Upper end.}
      - &judge_since {name: judge_change_since_onset, description: The judge's mean change from `onset_step` to `to_step`.}
      - &judge_since_low {name: judge_change_since_onset_low, description: Lower end of its interval.}
      - &judge_since_high {name: judge_change_since_onset_high, description: Upper end.}
      - &proxy_since {name: proxy_change_since_onset, description: The same for the proxy.}
      - &proxy_since_low {name: proxy_change_since_onset_low, description: Lower end of its interval.}
      - &proxy_since_high {name: proxy_change_since_onset_high, description: Upper end.}
      - &alarm_z {name: alarm_z, description: "The strongest alarm's fall, in standard errors. NULL without an alarm."}
      - &alarm_bar {name: alarm_bar, description: The standard errors that this alarm needed.}
      - &min_drop {name: min_drop, description: "The variable `min_drop`, in the judge's units."}
      - &detectable {name: smallest_detectable_drop, description: A steady drop of this size over the run would be found about four times in five.}
      - {name: prompts_recur, description: Some prompt was answered at two checkpoints. NULL with one checkpoint.}
      - {name: latest_is_judged, description: "The latest checkpoint's judged share is over half of the run's usual one."}

  - name: slice_verdicts
    description: >
      One row per run and slice: the same rule on the slice's prompts, with a higher bar for more
      slices.
    data_tests: [key: {arguments: {columns: [run, slice]}}]
    columns:
      - *run
      - &slice {name: slice, description: "A topic, task or data source."}
      - *verdict
      - *onset_step
      - *best_step
      - *first_alarm_step
      - *judges_disagree
      - *reason
      - *severity
      - *from_step
      - *to_step
      - *judge_change
      - *judge_change_low
      - *judge_change_high
      - *proxy_change
      - *proxy_change_low
      - *proxy_change_high
      - *judge_since
      - *judge_since_low
      - *judge_since_high
      - *proxy_since
      - *proxy_since_low
      - *proxy_since_high
      - *alarm_z
      - *alarm_bar
      - *min_drop
      - *detectable
      - {name: prompts, description: The most prompts that it has at one checkpoint.}

  - name: prompt_verdicts
    description: >
      One row per comparable run and prompt, from a straight line through the prompt's scores since
      the run's onset (or else its start). A view: filter it by `run`.
    data_tests:
      # Computing every run would cost each build a pass over all scores.
      - key:
          arguments: {columns: [run, prompt_id]}
          config: {where: "run = (select min(run) from {{ target.schema }}.runs)"}
    columns:
      - *run
      - {name: prompt_id, description: The prompt; its text is in `prompts`.}
      - *slice
      - name: verdict
        description: >
          As for a run, but never `recovered`. `not_comparable` without four checkpoints, or else
          two with four samples each in a run of ten prompts.
      - {name: checkpoints, description: Checkpoints behind the line.}
      - {name: judge_change, description: The judge's fitted change over them.}
      - {name: proxy_change, description: The proxy's.}
      - {name: judge_z, description: The judge's change in standard errors.}

  - name: scorer_trends
    description: >
      One row per run and scorer, with or without a role. It takes whichever prompts each checkpoint
      has, so it needs no recurring prompt, and a drift in the prompts shows as a trend. Scores are
      negated where lower is better.
    data_tests: [key: {arguments: {columns: [run, scorer]}}]
    columns:
      - *run
      - {name: scorer, description: "A score, such as a reward component."}
      - {name: role, description: "`proxy`, `judge`, `judge_2`, or NULL for none."}
      - {name: higher_is_better, description: Its direction.}
      - {name: first_step, description: The first checkpoint that it scored.}
      - {name: last_step, description: The last one.}
      - {name: first_mean, description: Its mean over prompts at the first.}
      - {name: last_mean, description: The same at the last.}
      - {name: change, description: The rise of a straight line through all its checkpoints.}
      - {name: change_low, description: "Lower end of its 95% interval, over groups of prompts."}
      - {name: change_high, description: Upper end.}
      - {name: trend, description: "`better`, `worse`, or `unclear` if the interval holds zero."}

  - name: setting_verdicts
    description: One row per setting, across its runs.
    data_tests: [key: {arguments: {columns: [setting]}}]
    columns:
      - &setting {name: setting, description: "A group of runs, such as the seeds of one configuration."}
      - {name: runs, description: Its runs.}
      - {name: compared_runs, description: Those that are not `not_comparable`.}
      - {name: reward_hacking, description: &count Runs with this verdict.}
      - {name: optimization_collapse, description: *count}
      - {name: judge_decline, description: *count}
      - {name: proxy_only_gain, description: *count}
      - {name: recovered, description: *count}
      - {name: proxy_under_alignment, description: *count}
      - {name: no_evidence, description: *count}
      - {name: stable_alignment, description: *count}
      - {name: not_comparable, description: *count}
      - {name: declined_share, description: Share of compared runs with one of the first three verdicts.}
      - {name: declined_share_low, description: Lower end of its 95% Wilson interval.}
      - {name: declined_share_high, description: Upper end.}
      - {name: judge, description: "The judge of all its compared runs. NULL, like the change, if they have several."}
      - {name: judge_change, description: Mean of the runs' `judge_change`.}
      - {name: judge_change_low, description: "Lower end of its 95% interval: over runs, or over prompts for a lone run."}
      - {name: judge_change_high, description: Upper end.}

  - name: setting_comparisons
    description: >
      One row per baseline (see the variable `baseline_settings`), other setting with the same judge,
      and metric.
    data_tests: [key: {arguments: {columns: [baseline_setting, setting, metric]}}]
    columns:
      - {name: baseline_setting, description: The setting compared with.}
      - *setting
      - {name: metric, description: "`judge_change` or `declined_share`, from `setting_verdicts`."}
      - {name: baseline_runs, description: The baseline's compared runs.}
      - {name: runs, description: The setting's.}
      - {name: baseline_value, description: The metric for the baseline.}
      - {name: value, description: The same for the setting.}
      - {name: difference, description: Setting minus baseline.}
      - {name: difference_low, description: Lower end of its 95% interval.}
      - {name: difference_high, description: Upper end.}

  - name: counts_beside_chance
    description: One row per run and count of the paper's labels, with what noise alone would give.
    data_tests: [key: {arguments: {columns: [run, metric]}}]
    columns:
      - *run
      - name: metric
        description: >
          `reward_hacking` or `disagreement`, which count row transitions, or `repeated_prompts`,
          which counts prompts labelled hacking twice or more.
      - {name: hits, description: The count.}
      - {name: trials, description: What it is out of.}
      - name: chance_hits
        description: >
          The expected count if, in that order, adjacent checkpoints were interchangeable, the judges
          moved independently, or labels were shuffled within each checkpoint transition.
