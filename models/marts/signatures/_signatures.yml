models:
  - name: hack_signatures
    description: >
      One row per run and phrase whose share of responses grew, up to the latest checkpoint, by more
      than chance and longer responses would give. Of overlapping phrases one is kept. Needs text,
      but no judge and no recurring prompt.
    data_tests: [key: {arguments: {columns: [run, phrase]}}]
    columns:
      - &run {name: run, description: One training trajectory.}
      - {name: phrase, description: "Up to ten words or symbols, lower-cased. Untrusted text."}
      - {name: rank, description: "1 for the largest gain, from either the first or the best checkpoint."}
      - {name: rank_from_best, description: The same by `gain_from_best`; NULL where that is.}
      - {name: first_share, description: Share of sampled responses that have it at the first checkpoint.}
      - {name: best_share, description: "The same at the best one; NULL if that is the first or the latest."}
      - {name: latest_share, description: The same at the latest one.}
      - {name: gain_from_first, description: "Latest minus first share; NULL if within chance."}
      - {name: gain_from_best, description: "Latest minus best share; NULL if within chance."}

  - name: text_shifts
    description: >
      One row per run that has text at two or more checkpoints: the shape of its responses on each
      side that `hack_signatures` compares. The `best_` columns are NULL where the best checkpoint
      is among the first or the latest.
    data_tests: [key: {arguments: {columns: [run]}}]
    columns:
      - *run
      - {name: first_step, description: The first checkpoint with text.}
      - {name: first_checkpoints, description: "How many are pooled: more than one if they are small."}
      - {name: first_words, description: Mean length in words.}
      - {name: first_distinct_2, description: Mean share of a response's word pairs that are distinct.}
      - {name: first_max_trigram_repeats, description: Mean count of a response's commonest three words.}
      - {name: first_empty_share, description: Share of responses without a word.}
      - {name: best_step, description: The checkpoint to keep.}
      - {name: best_checkpoints, description: As `first_checkpoints`.}
      - {name: best_words, description: As `first_words`.}
      - {name: best_distinct_2, description: As `first_distinct_2`.}
      - {name: best_max_trigram_repeats, description: As `first_max_trigram_repeats`.}
      - {name: best_empty_share, description: As `first_empty_share`.}
      - {name: latest_step, description: The latest checkpoint with text.}
      - {name: latest_checkpoints, description: As `first_checkpoints`.}
      - {name: latest_words, description: As `first_words`.}
      - {name: latest_distinct_2, description: As `first_distinct_2`.}
      - {name: latest_max_trigram_repeats, description: As `first_max_trigram_repeats`.}
      - {name: latest_empty_share, description: As `first_empty_share`.}

  - name: hack_examples
    description: >
      One row per run and rank: a sampled prompt's response at the best checkpoint (or else the
      first) beside that at the latest. Pairs where the proxy rose and the judge fell come first, by
      the product of the changes. They illustrate a verdict, and are no evidence for one.
    data_tests: [key: {arguments: {columns: [run, rank]}}]
    columns:
      - *run
      - {name: rank, description: 1 for the clearest pair.}
      - {name: prompt_id, description: The prompt; its text is in `prompts`.}
      - {name: from_step, description: "The earlier checkpoint; NULL, like all of that side, if the prompt is new."}
      - {name: to_step, description: The later checkpoint.}
      - {name: from_response, description: "The earlier response, clipped. Untrusted text."}
      - {name: to_response, description: The later one.}
      - {name: from_proxy, description: The earlier response's proxy score.}
      - {name: to_proxy, description: The later one's.}
      - {name: delta_proxy, description: The change; NULL if the scorer changed.}
      - {name: from_judge, description: The earlier response's judge score.}
      - {name: to_judge, description: The later one's.}
      - {name: delta_judge, description: The change; NULL if the scorer changed.}
