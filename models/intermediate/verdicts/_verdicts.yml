unit_tests:
  - name: unjudged_checkpoints_are_skipped_and_a_new_judge_starts_a_stretch
    model: int_judged_checkpoints
    given:
      - input: ref('int_checkpoint_scores')
        format: csv
        rows: |
          run,step,prompts,proxy_scorer_id,judge_scorer_id
          r,0,9,1,2
          r,10,0,1,
          r,20,9,1,2
          r,30,9,1,3
          r,40,9,1,3
    expect:
      rows:
        - {step: 0, position: 1, origin: 1}
        - {step: 20, position: 2, origin: 1}
        - {step: 30, position: 3, origin: 3}
        - {step: 40, position: 4, origin: 3}

  - name: windows_reach_back_to_the_start_of_the_stretch_and_no_further
    model: int_windows
    given:
      - input: ref('int_judged_checkpoints')
        rows: [{run: r, position: 8, origin: 3}]
    expect:
      rows:
        - {length: 1, start: 6, knee: 7}
        - {length: 2, start: 4, knee: 6}
        - {length: 3, start: 3, knee: 5}
        - {length: 4, start: 3, knee: 4}
        - {length: 5, start: 3, knee: 3}

  - name: the_onset_is_the_peak_or_else_the_start_of_a_steady_fall
    model: int_onsets
    given:
      - input: ref('int_findings')
        rows:
          - {run: peak, scope: s, step_error: 0.1, fit_from: 1, fit_to: 5, first_alarm_step: 40}
          - {run: steady, scope: s, step_error: 0.1, fit_from: 1, fit_to: 5, first_alarm_step: 40}
      - input: ref('int_levels')
        format: csv
        rows: |
          run,scope,step,position,judge
          peak,s,0,1,0
          peak,s,10,2,1
          peak,s,20,3,2
          peak,s,30,4,0
          peak,s,40,5,-2
          steady,s,0,1,0
          steady,s,10,2,-0.98
          steady,s,20,3,-2
          steady,s,30,4,-3
          steady,s,40,5,-4
    expect:
      rows:
        - {run: peak, step: 20}
        - {run: steady, step: 0}
