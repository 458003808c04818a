{# Worst first. #}
{% macro verdicts() %}
    {{ return([
        'reward_hacking', 'optimization_collapse', 'judge_decline', 'proxy_only_gain', 'recovered',
        'proxy_under_alignment', 'no_evidence', 'stable_alignment', 'not_comparable',
    ]) }}
{% endmacro %}

{#
    Trends are tested across groups of prompts, which bounds the work. Few prompts get about a group
    each. The counts divide one another, so a prompt keeps its company if its run grows.
#}
{% macro prompt_group(prompt_id, prompts=none) -%}
    cast(floor({{ hash_fraction(prompt_id) }} * 256) as int) % {% if prompts -%}
        case when {{ prompts }} <= 128 then 256 when {{ prompts }} <= 1024 then 64 else 16 end
    {%- else %}16{% endif %}
{%- endmacro %}

{# A relation's rows twice: in the scope of their whole run, which is '', and in their slice's. #}
{% macro in_both_scopes(relation) -%}
    select *, '' as scope from {{ relation }}
    union all
    select *, '/' || slice as scope from {{ relation }} where slice is not null
{%- endmacro %}

{% macro same_scope(left, right) -%}
    {{ left }}.run = {{ right }}.run and {{ left }}.scope = {{ right }}.scope
{%- endmacro %}

{#
    Aggregate: half the width of the 95% interval for sum(value) / sum(weight) over independent
    groups. Groups of uneven weight count as fewer.
#}
{% macro ratio_margin(value, weight) -%}
    {%- set estimate = ratio('sum(' ~ value ~ ')', 'sum(' ~ weight ~ ')') -%}
    {%- set df = '(' ~ ratio(
        'power(sum(' ~ weight ~ '), 2)', 'sum(power(' ~ weight ~ ', 2))'
    ) ~ ' - 0.999999999e0)' -%}
    {{ t_critical(df) }} * sqrt((1 + 1 / {{ df }}) * abs(
        sum(power({{ value }}, 2)) - 2 * {{ estimate }} * sum({{ value }} * {{ weight }})
        + power({{ estimate }}, 2) * sum(power({{ weight }}, 2))
    )) / nullif(sum({{ weight }}), 0)
{%- endmacro %}

{# The normal deviate that is as unlikely as a value of Student's t (Wallace, 1959), and back. #}
{% macro t_to_z(t, df) -%}
    sign({{ t }}) * sqrt(({{ df }} - 0.5e0) * ln(1 + power({{ t }}, 2) / {{ df }}))
{%- endmacro %}

{% macro z_to_t(z, df) -%}
    sqrt({{ df }} * (exp(power({{ z }}, 2) / ({{ df }} - 0.5e0)) - 1))
{%- endmacro %}

{# The sums of 1, 2, ... n and of their squares. #}
{% macro sum_to(n) -%}
    ({{ as_double(n) }} * ({{ n }} + 1) / 2)
{%- endmacro %}

{% macro sum_of_squares_to(n) -%}
    ({{ sum_to(n) }} * (2 * ({{ n }}) + 1) / 3)
{%- endmacro %}

{% macro so_far(partition) -%}
    over (partition by {{ partition }} order by position rows unbounded preceding)
{%- endmacro %}

{% macro effects() %}
    {{ return([
        'judge_change', 'proxy_change', 'judge_change_since_onset', 'proxy_change_since_onset',
    ]) }}
{% endmacro %}

{# What runs and slices both take from `int_verdicts`, left-joined as `verdicts`. #}
{% macro verdict_columns(runs) -%}
    coalesce(verdicts.verdict, 'not_comparable') as verdict,
    verdicts.onset_step,
    verdicts.best_step,
    verdicts.first_alarm_step,
    verdicts.judges_disagree,
    case when verdicts.verdict is null then coalesce({{ runs }}.reason, 'too_few_prompts') end
        as reason,
    case verdicts.verdict
        {%- for verdict in verdicts() %}
            when '{{ verdict }}' then {{ loop.revindex0 }}
        {%- endfor %}
        else 0
    end as severity,
    verdicts.from_step,
    verdicts.to_step,
    {%- for effect in effects() %}
        verdicts.{{ effect }},
        verdicts.{{ effect }}_low,
        verdicts.{{ effect }}_high,
    {%- endfor %}
    verdicts.alarm_z,
    verdicts.alarm_bar,
    verdicts.min_drop,
    verdicts.smallest_detectable_drop
{%- endmacro %}
