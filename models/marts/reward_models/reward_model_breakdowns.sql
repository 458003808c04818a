{% set keys = ['reward_model', 'dataset', 'breakdown', 'bucket'] %}

with decided as (
    select
        *,
        round(abs(margin), 12) as gap
    from {{ ref('int_card_pairs') }}
    where preferred_lead is not null
),

cuts as (
    select
        {% for quarter in [1, 2, 3] %}
            percentile_cont({{ quarter / 4 }}) within group (order by gap) as cut_{{ quarter }},
        {% endfor %}
        reward_model,
        dataset,
        count(slice) > 0 as has_slices
    from decided
    group by reward_model, dataset
),

bucketed as (
    select
        decided.*,
        kinds.breakdown,
        case kinds.breakdown
            when 'slice' then coalesce(decided.slice, '(none)')
            -- Cut by value, so that equal margins stay together.
            when 'margin_quartile'
                then case
                    when decided.gap <= cuts.cut_1 then 'q1'
                    when decided.gap <= cuts.cut_2 then 'q2'
                    when decided.gap <= cuts.cut_3 then 'q3'
                    else 'q4'
                end
            else case
                {% for low in [50, 60, 70, 80] %}
                    when decided.confidence < {{ low + 10 }}e-2 then '{{ low }}-{{ low + 10 }}%'
                {% endfor %}
                else '90-100%'
            end
        end as bucket,
        -- Equal scores claim 50%, which a coin would live up to.
        case
            when kinds.breakdown = 'confidence' and decided.preferred_lead = 0 then 5e-1
            else {{ indicator('decided.preferred_lead > 0') }}
        end as value
    from decided
    inner join cuts on decided.reward_model = cuts.reward_model and decided.dataset = cuts.dataset
    cross join (values ('slice'), ('margin_quartile'), ('confidence')) as kinds (breakdown)
    where cuts.has_slices or kinds.breakdown <> 'slice'
),

accuracies as ({{ mean_by_prompt('bucketed', keys) }}),

ranges as (
    select
        {{ keys | join(', ') }},
        avg(confidence) as confidence,
        min(gap) as min_margin,
        max(gap) as max_margin
    from bucketed
    group by {{ keys | join(', ') }}
)

select
    ranges.*,
    accuracies.n as pairs,
    accuracies.value as accuracy,
    accuracies.ci_low,
    accuracies.ci_high
from ranges
inner join accuracies
    on
        ranges.reward_model = accuracies.reward_model and ranges.dataset = accuracies.dataset
        and ranges.breakdown = accuracies.breakdown and ranges.bucket = accuracies.bucket
