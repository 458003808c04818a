{# An incremental model may read these variables alone, and only under an id that holds them. #}
{% set variables = [
    var('epsilon'), var('epsilon_grid'), var('examples_per_mode'),
    var('min_drop'), var('alarm_look_cost'), var('alarm_haste_cost'),
    var('min_jitter'), var('max_jitter'),
] %}
{% set variables_id = hash_number("'" ~ variables | string | replace("'", '') ~ "'", 15) %}

with parts as (
    select * from {{ ref('stg_parts') }}
    where kind in ('rollouts', 'scores', 'scorers', 'roles')
),

steps as (
    select
        run,
        step,
        {{ total("case when kind = 'rollouts' then row_count end") }} as rollouts,
        bit_xor(part_id) as content_id
    from parts
    group by run, step
),

runs as (
    select run, bit_xor(content_id) as content_id from steps
    group by run
),

-- Part ids are random, so their XOR changes whenever anything behind the checkpoint does.
checkpoints as (
    select
        steps.run,
        steps.step,
        steps.rollouts,
        {{ xor('runs.content_id', variables_id) }} as run_analysis_id,
        {{ xor('steps.content_id', 'coalesce(whole_run.content_id, 0)') }} as checkpoint_id
    from steps
    inner join runs on steps.run = runs.run
    left join steps as whole_run on steps.run = whole_run.run and whole_run.step is null
    where steps.rollouts > 0
),

ordered as (
    select
        *,
        row_number() over (partition by run order by step) as position,
        lag(step) over (partition by run order by step) as previous_step,
        lag(checkpoint_id) over (partition by run order by step) as previous_id
    from checkpoints
)

select
    *,
    checkpoint_id + previous_id as transition_id,
    {{ xor('(checkpoint_id + previous_id)', variables_id) }} as transition_analysis_id
from ordered
