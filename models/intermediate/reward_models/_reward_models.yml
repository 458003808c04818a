models:
  - name: int_card_items
    description: One row per card and rated response, with its annotators' mean rating.
  - name: int_card_pairs
    description: >
      One row per card and pair, voted on or drawn from a ranking, with the choice of people
      (`human`), that of the model (`model`), and how far the preferred response leads.
  - name: int_card_rankings
    description: One row per card and ranking, given or made from a complete set of pairs.
  - name: int_card_vote_pairs
    description: One row per card, pair and two annotators who both judged it.
  - name: int_card_estimates
    description: One row per card and metric that is a mean, with its interval by prompt.
  - name: int_card_counts
    description: One row per card and metric that has no interval.
  - name: int_score_spreads
    description: One row per checkpoint and proxy scorer, with the distribution of its scores.

unit_tests:
  - name: a_round_robin_becomes_a_ranking_and_a_partial_one_does_not
    model: int_card_rankings
    given:
      - input: ref('int_card_items')
        rows: []
      - input: ref('int_card_pairs')
        format: csv
        rows: |
          reward_model,dataset,prompt_id,prompts_differ,text_id_a,text_id_b,score_a,score_b,human
          m,d,whole,false,1,2,3,2,B
          m,d,whole,false,1,3,3,1,B
          m,d,whole,false,2,3,2,1,B
          m,d,partial,false,4,5,3,2,A
          m,d,partial,false,4,6,3,1,A
    expect:
      rows:
        - {prompt_id: whole, kendall_tau: -1, spearman_rho: -1}
