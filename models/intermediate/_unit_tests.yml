unit_tests:
  - name: scores_from_two_scorers_are_never_subtracted
    model: int_prompt_pairs
    given:
      - input: ref('int_checkpoints')
        rows:
          - {run: r, step: 1, previous_step: 0, transition_id: 7}
      - input: ref('int_prompt_states')
        format: csv
        rows: |
          run,step,prompt_id,proxy,proxy_scorer_id,judge,judge_scorer_id,judge_2,judge_2_scorer_id
          r,0,same_judge,0,1,5,2,5,3
          r,1,same_judge,1,1,3,2,9,4
          r,0,other_judge,0,1,5,2,,
          r,1,other_judge,1,1,3,4,,
          r,0,unscored,0,1,5,2,,
          r,1,unscored,,,3,2,,
    expect:
      rows:
        - {prompt_id: same_judge, delta_proxy: 1, delta_judge: -2, delta_judge_2: null}
        - {prompt_id: other_judge, delta_proxy: 1, delta_judge: null, delta_judge_2: null}
        - {prompt_id: unscored, delta_proxy: null, delta_judge: -2, delta_judge_2: null}

  - name: the_latest_choice_of_a_role_beats_a_later_default
    model: int_roles
    given:
      - input: ref('int_checkpoints')
        rows:
          - {run: r, step: 0, checkpoint_id: 1}
      - input: ref('stg_scorers')
        rows: [{run: r, scorer: early}, {run: r, scorer: late}, {run: r, scorer: column}]
      - input: ref('stg_roles')
        rows:
          - {run: r, step: 0, role: judge, scorer: early, chosen: true, batch: 1}
          - {run: r, step: null, role: judge, scorer: late, chosen: true, batch: 2}
          - {run: r, step: 0, role: judge, scorer: column, chosen: false, batch: 3}
    expect:
      rows:
        - {step: 0, role: judge, scorer: late}
