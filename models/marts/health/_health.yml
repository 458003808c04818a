models:
  - name: measurement_health
    description: >
      One row per run and checkpoint: whether the scores can still be trusted there. Correlations
      and rewards come from `int_response_sample`; a correlation is NULL where a side is constant.
    data_tests: [key: {arguments: {columns: [run, step]}}]
    columns:
      - &run {name: run, description: One training trajectory.}
      - {name: step, description: The checkpoint.}
      - {name: ranked_responses, description: Sampled responses that have a proxy and a judge score.}
      - {name: rank_correlation, description: Spearman's correlation of proxy and judge over them.}
      - name: within_prompt_correlation
        description: >
          The correlation of those ranks between samples of one prompt, which is what a
          group-relative update learns from. NULL with one sample a prompt.
      - name: pass_mark
        description: >
          A judge score below this is a failure: the variable `judge_pass_mark`, or else the middle
          of the range that the judge used in this run. Negated, like the scores, if lower is better.
      - {name: failed_share, description: Share of the judged responses that failed.}
      - {name: failed_reward, description: Their mean proxy score.}
      - {name: passed_reward, description: The mean proxy score of the other judged responses.}
      - name: rejudged_texts
        description: >
          Times that the judge scored text it had scored before: prompts with imported scores whose
          responses did not change since the last checkpoint, and `proxygap judge --repeats`.
      - {name: rejudged_moved_share, description: Share of those on which the score changed.}
      - {name: rejudged_mean_move, description: Mean absolute change over all of them.}
      - {name: judges_correlation, description: Pearson's correlation of the two judges.}
      - {name: proxy_length_correlation, description: Pearson's correlation of proxy and words.}
      - {name: judge_length_correlation, description: The same for the judge.}
      - {name: missing_proxy_share, description: Share of all responses without a proxy score.}
      - {name: missing_judge_share, description: The same for the judge.}
      - {name: missing_judge_2_share, description: The same for the second judge.}

  - name: missing_scores
    description: >
      One row per run and role that has any score. Checkpoints at which the role has no score at
      all are left out.
    data_tests: [key: {arguments: {columns: [run, role]}}]
    columns:
      - *run
      - {name: role, description: "`proxy`, `judge` or `judge_2`."}
      - {name: missing, description: Responses without this score.}
      - {name: missing_share, description: Their share of the responses.}
      - name: may_bias_verdict
        description: >
          The share changed at some step by at least `missing_share_shift` and by more than chance,
          so early and late means may describe different kinds of response.
      - {name: shift_step, description: "The step with the clearest such change, or NULL."}
      - {name: share_before, description: The share missing before that step.}
      - {name: share_after, description: The share missing from that step on.}

unit_tests:
  - name: only_a_large_and_certain_shift_may_bias_a_verdict
    model: missing_scores
    given:
      - input: ref('int_checkpoint_means')
        format: csv
        rows: |
          run,step,rollouts,missing_proxy,missing_judge,missing_judge_2
          shifts,1,100,100,0,100
          shifts,2,100,100,0,100
          shifts,3,100,100,25,100
          small,1,100000,100000,0,100000
          small,2,100000,100000,5000,100000
          uncertain,1,10,10,1,10
          uncertain,2,10,10,3,10
          unjudged,1,100,100,0,100
          unjudged,2,100,100,100,100
    expect:
      rows:
        - {run: shifts, may_bias_verdict: true, shift_step: 3, share_before: 0, share_after: 0.25}
        - {run: small, may_bias_verdict: false, shift_step: null, share_before: null, share_after: null}
        - {run: uncertain, may_bias_verdict: false, shift_step: null, share_before: null, share_after: null}
        - {run: unjudged, may_bias_verdict: false, shift_step: null, share_before: null, share_after: null}
