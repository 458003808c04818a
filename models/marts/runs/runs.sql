select
    run,
    coalesce(max_by(setting, case when setting is not null then step end), run) as setting,
    count(*) as checkpoints,
    min(step) as first_step,
    max(step) as last_step,
    {{ total('rollouts') }} as rollouts,
    {{ total('missing_proxy') }} as missing_proxy,
    {{ total('missing_judge') }} as missing_judge,
    {{ total('missing_judge_2') }} as missing_judge_2,
    count(words) > 0 as has_text
from {{ ref('int_checkpoint_means') }}
group by run
