models:
  - name: reward_model_card
    description: One row per reward model, data set and metric. docs/reward-card.md defines each.
    data_tests: [key: {arguments: {columns: [reward_model, dataset, metric]}}]
    columns:
      - &model {name: reward_model, description: "A reward model, a judge, or a file's score columns."}
      - &dataset {name: dataset, description: The human labels that it is checked against.}
      - {name: metric, description: What is measured or counted.}
      - {name: value, description: The result.}
      - &low {name: ci_low, description: "Low end of the 95% interval, clustered by prompt."}
      - &high {name: ci_high, description: Its high end.}
      - {name: status, description: "`pass`, `warn`, `fail`, or NULL where the metric only informs."}
      - {name: reading, description: "A kappa's band, from `slight` to `almost perfect`."}
      - {name: n, description: "The pairs, rankings or rows behind the value."}

  - name: reward_model_breakdowns
    description: One row per card, breakdown and bucket, over the pairs that people decided.
    data_tests: [key: {arguments: {columns: [reward_model, dataset, breakdown, bucket]}}]
    columns:
      - *model
      - *dataset
      - {name: breakdown, description: "`slice`, `margin_quartile`, or `confidence` (the reliability curve)."}
      - {name: bucket, description: "The slice, `q1` to `q4`, or a range of confidence."}
      - {name: confidence, description: The mean probability that the model gave its own choice.}
      - {name: min_margin, description: The smallest absolute score margin.}
      - {name: max_margin, description: The largest.}
      - &pairs {name: pairs, description: Number of pairs.}
      - {name: accuracy, description: The share that the model got right.}
      - *low
      - *high

  - name: reward_model_comparisons
    description: One row per data set and ordered pair of models, over the decided pairs that both scored.
    data_tests: [key: {arguments: {columns: [reward_model, other_model, dataset]}}]
    columns:
      - *model
      - {name: other_model, description: The model that it is compared with.}
      - *dataset
      - *pairs
      - {name: accuracy_difference, description: Its accuracy less the other's.}
      - *low
      - *high
      - {name: reading, description: "`better`, `worse`, or `unclear` if the interval holds zero."}

  - name: reward_model_mistakes
    description: One row per card and rank, for the pairs that the model got wrong by the most.
    data_tests: [key: {arguments: {columns: [reward_model, dataset, rank]}}]
    columns:
      - *model
      - *dataset
      - {name: rank, description: 1 is the most confident mistake.}
      - {name: prompt_id, description: "The given id, or a hash of the normalised prompt."}
      - {name: slice, description: "The prompt's topic, task or data source."}
      - {name: prompt, description: "Its text, if the card was stored with text."}
      - {name: preferred_response, description: What people chose.}
      - {name: other_response, description: What the model chose.}
      - {name: preferred_score, description: The model's score for the first.}
      - {name: other_score, description: Its score for the second.}
      - {name: confidence, description: The probability that it gave its own choice.}

  - name: annotator_agreement
    description: One row per card and two annotators who judged some of the same pairs.
    data_tests: [key: {arguments: {columns: [reward_model, dataset, annotator, other_annotator]}}]
    columns:
      - *model
      - *dataset
      - {name: annotator, description: The first by name.}
      - {name: other_annotator, description: The second.}
      - *pairs
      - {name: agreement, description: "The share on which both said A, both B, or both tie."}
      - {name: chance_agreement, description: What their habits alone would give.}
      - {name: cohen_kappa, description: Agreement beyond chance.}

  - name: score_distribution
    description: One row per run and step that has proxy scores, over all its responses.
    data_tests: [key: {arguments: {columns: [run, step]}}]
    columns:
      - {name: run, description: One training trajectory.}
      - {name: step, description: The checkpoint.}
      - {name: scorer, description: "The proxy; the commonest, if the step has several."}
      - {name: responses, description: Responses that it scored.}
      - {name: mean, description: "Their mean score, negated if lower is better."}
      - {name: deviation, description: Their sample standard deviation.}
      - {name: p95, description: Their 95th percentile.}
      - {name: max, description: The highest.}
      - {name: mean_change, description: The mean's change since the scorer's first step.}
      - {name: deviation_change, description: The same for the deviation.}
      - name: flag
        description: >
          Since the first step, or since the one before, the mean rose by over `score_mean_rise`
          while the deviation fell by over `score_deviation_fall`.

unit_tests:
  - name: scores_that_rise_and_bunch_are_flagged_but_not_across_scorers
    model: score_distribution
    given:
      - input: ref('int_score_spreads')
        format: csv
        rows: |
          run,step,scorer,responses,mean,deviation
          r,0,old,9,0,2
          r,1,old,9,1,1.5
          r,2,old,9,1.5,1.25
          r,3,new,9,9,0.1
    expect:
      rows:
        - {step: 0, flag: false}
        - {step: 1, flag: false}
        - {step: 2, flag: true}
        - {step: 3, flag: false}
