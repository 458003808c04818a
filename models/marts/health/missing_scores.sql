-- A checkpoint with no score at all is in no comparison, so it cannot bias one.
with checkpoints as (
    {% for role in ['proxy', 'judge', 'judge_2'] %}
        select run, '{{ role }}' as role, step, rollouts, missing_{{ role }} as missing
        from {{ ref('int_checkpoint_means') }}
        where missing_{{ role }} < rollouts
        {{ 'union all' if not loop.last }}
    {% endfor %}
),

totals as (
    select
        run,
        role,
        step,
        sum(rollouts) over whole_run as all_rollouts,
        sum(missing) over whole_run as all_missing,
        count(*) over whole_run as checkpoints,
        (sum(rollouts) over so_far) - rollouts as rollouts_before,
        (sum(missing) over so_far) - missing as missing_before
    from checkpoints
    window
        whole_run as (partition by run, role),
        so_far as (partition by run, role order by step)
),

-- Each step splits the run in two: the checkpoints before it, and the rest.
splits as (
    select
        *,
        {{ ratio('all_missing', 'all_rollouts') }} as missing_share,
        {{ ratio('missing_before', 'rollouts_before') }} as share_before,
        {{ ratio('all_missing - missing_before', 'all_rollouts - rollouts_before') }} as share_after
    from totals
),

-- Chi-squared with Yates's correction, since only a few scores may be missing.
tested as (
    select
        *,
        {{ ratio(
            'power(greatest(0, abs(missing_before - missing_share * rollouts_before) - 0.5e0), 2) * all_rollouts',
            'missing_share * (1 - missing_share) * rollouts_before * (all_rollouts - rollouts_before)'
        ) }} as z_squared
    from splits
),

-- A normal tail is below exp(-z^2 / 2), so this allows 5% for all of a run's splits together.
flagged as (
    select
        *,
        coalesce(
            z_squared > 2 * ln(checkpoints / 0.05e0)
            and round(abs(share_after - share_before), 12) >= {{ var('missing_share_shift') }},
            false
        ) as may_bias_verdict
    from tested
)

select
    run,
    role,
    cast(all_missing as bigint) as missing,
    missing_share,
    may_bias_verdict,
    case when may_bias_verdict then step end as shift_step,
    case when may_bias_verdict then share_before end as share_before,
    case when may_bias_verdict then share_after end as share_after
from flagged
qualify row_number() over (
    partition by run, role order by may_bias_verdict desc, z_squared desc nulls last, step asc
) = 1
