models:
  - name: int_response_sample
    description: >
      One row per sampled response, with its scores and their ranks within the checkpoint. Whole
      prompts are drawn by the hash of their id: about 400 responses, and at least 64 prompts.
      `rollout_id` is NULL where the checkpoint has one response a prompt.
  - name: int_rejudged_text
    description: One row per run, step and second judgement of the same text, with the score's move.
