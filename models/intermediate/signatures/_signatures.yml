models:
  - name: int_signature_sides
    description: >
      One row per checkpoint whose text a run's signature compares, on the `first`, `best` or
      `latest` side. `signature_id` changes whenever these checkpoints or their data do.
  - name: int_signature_texts
    description: One row per sampled response, at most 200 a side, clipped to 1,000 characters.
  - name: int_grown_phrases
    description: One row per signature and phrase of 1 to 10 tokens that grew by more than chance.
