models:
  - name: int_forecast_rows
    description: >
      One row per run, prompt and checkpoint with a proxy and a judge score, twice: in the real
      order of checkpoints and in a `shuffled` one. It has what was known at that checkpoint, and
      in the `next_` columns and `lasting_drop` what came after. A view, which costs a build nothing:
      `proxygap warn` reads it a part at a time.
  - name: int_forecast_inputs
    description: >
      One row: what a forecast must have been computed from to be current. `data_id` changes with
      any import, score, role or removal.
