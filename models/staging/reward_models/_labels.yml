sources:
  - name: lake_labels
    schema: lake
    description: Human labels with a model's scores. See docs/reward-card.md.
    tables:
      - name: preference_votes
      - name: response_ratings

models:
  - name: stg_preference_votes
    description: One row per model, data set, pair and annotator. Published as `preference_votes`.
    config: {alias: preference_votes}
  - name: stg_response_ratings
    description: >
      One row per model, data set, response and annotator, with a `rating` where higher is better.
      Published as `response_ratings`.
    config: {alias: response_ratings}
