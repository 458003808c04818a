with pairs as (
    select
        *,
        power(standard_error, 2) as variance,
        power(baseline_standard_error, 2) as baseline_variance,
        {{ ratio('share', 'baseline_share') }} as share_ratio
    from {{ ref('int_setting_pairs') }}
),

freedom as (
    select
        *,
        case
            when unit = 'prompt' and baseline_unit = 'prompt' then least(units, baseline_units) - 1
            -- Welch and Satterthwaite's degrees of freedom, for independent units.
            else 1e-9 + {{ ratio(
                'power(variance + baseline_variance, 2)',
                'power(variance, 2) / nullif(units - 1, 0)
                + power(baseline_variance, 2) / nullif(baseline_units - 1, 0)'
            ) }}
        end as df
    from pairs
),

margins as (
    select
        *,
        {{ t_critical('df') }}
        * sqrt(abs(variance + baseline_variance - 2 * covariance)) as absolute_margin,
        -- On the log scale, so that a share cannot fall by more than all of it.
        case when share_ratio > 0 then {{ t_critical('df') }} * sqrt(abs(
            variance / power(share, 2) + baseline_variance / power(baseline_share, 2)
            - 2 * covariance / (share * baseline_share)
        )) end as log_margin
    from freedom
)

select
    baseline_setting,
    setting,
    metric,
    baseline_unit,
    unit,
    baseline_share,
    share,
    share - baseline_share as absolute_change,
    share - baseline_share - absolute_margin as absolute_low,
    share - baseline_share + absolute_margin as absolute_high,
    share_ratio - 1 as relative_change,
    share_ratio * exp(-log_margin) - 1 as relative_low,
    share_ratio * exp(log_margin) - 1 as relative_high
from margins
