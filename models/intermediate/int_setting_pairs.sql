{% set named = var('baseline_settings') %}

with shares as (
    select * from {{ ref('setting_shares') }}
),

baselines as (
    select distinct setting
    from shares
    {% if named %}
        where setting in (
            {% for name in ([named] if named is string else named) %}
                {{ ',' if not loop.first }}{{ quoted(name) }}
            {% endfor %}
        )
    {% else %}
        where metric = 'reward_hacking'
        qualify
            count(*) over () <= {{ var('max_default_baselines') }}
            or row_number() over (order by setting) = 1
    {% endif %}
),

pairs as (
    select
        {% for column in ['setting', 'unit', 'units', 'transitions', 'share', 'standard_error'] %}
            baseline.{{ column }} as baseline_{{ column }},
            other.{{ column }},
        {% endfor %}
        other.metric
    from shares as baseline
    inner join baselines on baseline.setting = baselines.setting
    inner join shares as other on baseline.metric = other.metric
    where baseline.setting <> other.setting
),

prompts as (
    select * from {{ ref('int_share_units') }} where unit = 'prompt'
),

-- Filtered first, or the join below may pair every setting's prompts with every other's.
baseline_prompts as (
    select * from prompts where setting in (select baselines.setting from baselines)
),

-- Two runs that answer the same prompts err together, which narrows the interval of their gap.
shared_prompts as (
    select
        pairs.baseline_setting,
        pairs.setting,
        pairs.metric,
        sum(
            (baseline.hits - pairs.baseline_share * baseline.trials) / pairs.baseline_transitions
            * (other.hits - pairs.share * other.trials) / pairs.transitions
        ) as comoment
    from pairs
    inner join baseline_prompts as baseline
        on pairs.baseline_setting = baseline.setting and pairs.metric = baseline.metric
    inner join prompts as other
        on
            pairs.setting = other.setting
            and pairs.metric = other.metric
            and baseline.unit_id = other.unit_id
    group by pairs.baseline_setting, pairs.setting, pairs.metric
)

select
    pairs.*,
    coalesce(shared_prompts.comoment, 0) * sqrt(
        {{ ratio('pairs.units', 'pairs.units - 1') }}
        * {{ ratio('pairs.baseline_units', 'pairs.baseline_units - 1') }}
    ) as covariance
from pairs
left join shared_prompts
    on
        pairs.baseline_setting = shared_prompts.baseline_setting
        and pairs.setting = shared_prompts.setting
        and pairs.metric = shared_prompts.metric
