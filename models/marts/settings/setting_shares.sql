with units as (
    select * from {{ ref('int_share_units') }}
),

sums as (
    select
        setting,
        metric,
        unit,
        count(*) as units,
        {{ total('hits') }} as hits,
        {{ total('trials') }} as transitions,
        {{ ratio('sum(hits)', 'sum(trials)') }} as share,
        {% for a, b in [('hits', 'hits'), ('hits', 'trials'), ('trials', 'trials')] %}
            sum({{ as_double(a) }} * {{ b }}) as {{ a }}_{{ b }},
        {% endfor %}
        count(*) - 1 as df
    from units
    group by setting, metric, unit
),

-- The standard error of a ratio of sums, from the units' residuals, hits - share * trials.
errors as (
    select
        *,
        sqrt(
            greatest(0, hits_hits - 2 * share * hits_trials + share * share * trials_trials)
            * units / nullif(df, 0)
        ) / transitions as standard_error
    from sums
),

chances as (
    select
        runs.setting,
        sum(counts.chance_hacking) as hacking,
        sum(counts.chance_disagreement) as disagreement
    from {{ ref('int_transition_counts') }} as counts
    inner join {{ ref('runs') }} as runs on counts.run = runs.run
    group by runs.setting
),

-- Wilson's interval at the effective sample size stays honest for shares at or near 0.
effective as (
    select
        *,
        case
            when standard_error > 1e-9
                then least(transitions, share * (1 - share) / power(standard_error, 2))
            when hits in (0, transitions) then units
            else transitions
        end * power(1.959964e0 / ({{ t_critical('df') }}), 2) as trials
    from errors
)

select
    effective.setting,
    effective.metric,
    effective.unit,
    effective.units,
    effective.hits,
    effective.transitions,
    effective.share,
    effective.standard_error,
    {{ wilson('effective.share', 'effective.trials', '-') }} as ci_low,
    {{ wilson('effective.share', 'effective.trials', '+') }} as ci_high,
    case effective.metric when 'reward_hacking' then chances.hacking else chances.disagreement end
    / effective.transitions as chance_share
from effective
inner join chances on effective.setting = chances.setting
