{#
    For each group of `keys`: the mean of `value` over a relation's rows, as `value`, `n`, `ci_low`
    and `ci_high`. Rows of one `prompt_id` move together, so the standard error is clustered by
    prompt. Where `is_share`, the interval is Wilson's at the sample size which that error implies.
    Other means lie between -1 and 1, and get Student's.
#}
{% macro mean_by_prompt(relation, keys, is_share='true') %}
    {%- set keys = keys | join(', ') -%}
    {%- set t = t_critical('prompts - 1') -%}
    select
        {{ keys }},
        value,
        n,
        {% for name, side, outer in [('ci_low', '-', 'least'), ('ci_high', '+', 'greatest')] %}
            case
                when prompts < 2 then null
                when {{ is_share }} then {{ outer }}(value, {{ wilson('value', 'trials', side) }})
                when variance > 1e-20
                    then least(1, greatest(-1, value {{ side }} {{ t }} * sqrt(variance)))
                -- No spread was seen, yet up to 3 in every `prompts` could lie anywhere.
                else value + least(1, 3e0 / prompts) * ({{ side }}1 - value)
            end as {{ name }}{{ ',' if not loop.last }}
        {% endfor %}
    from (
        select
            *,
            power(1.959964e0 / {{ t }}, 2) * case
                when variance > 1e-20 then least(n, value * (1 - value) / variance)
                else prompts
            end as trials
        from (
            select
                {{ keys }},
                max(mean) as value,
                {{ total('size') }} as n,
                count(*) as prompts,
                {{ ratio(
                    'sum(power(subtotal - mean * size, 2)) * count(*)',
                    '(count(*) - 1) * power(sum(size), 2)'
                ) }} as variance
            from (
                select
                    {{ keys }},
                    sum(value) as subtotal,
                    count(*) as size,
                    {{ ratio(
                        'sum(sum(value)) over (partition by ' ~ keys ~ ')',
                        'sum(count(*)) over (partition by ' ~ keys ~ ')'
                    ) }} as mean
                from {{ relation }}
                where value is not null
                group by {{ keys }}, prompt_id
            ) as by_prompt
            group by {{ keys }}
        ) as pooled
    ) as sized
{% endmacro %}

{# 1 or 0, and NULL where the condition is. #}
{% macro indicator(condition) -%}
    cast(cast(({{ condition }}) as integer) as double)
{%- endmacro %}

{# 'A', 'B' or 'tie', from the amount by which A leads. #}
{% macro winner(lead, tie_below=0) -%}
    case
        when round({{ lead }}, 12) = 0 or round(abs({{ lead }}), 12) < {{ as_double(tie_below) }} then 'tie'
        when {{ lead }} > 0 then 'A'
        when {{ lead }} < 0 then 'B'
    end
{%- endmacro %}

{# Turns columns into rows of `metric` and `value`, in one pass. #}
{% macro as_metric_rows(relation, keys, metrics) %}
    select
        {{ keys | join(', ') }},
        names.metric,
        case names.metric
            {% for metric in metrics %} when '{{ metric }}' then cast({{ metric }} as double) {% endfor %}
        end as value
    from {{ relation }}
    cross join (values ('{{ metrics | join("'), ('") }}')) as names (metric)
{% endmacro %}

{# Pass, warn or fail for a card's `metric` at its `level`. NULL where a metric only informs. #}
{% macro card_status() -%}
    case
        {%- for metric, fail_below, warn_below in [
            ('pairwise_accuracy', var('accuracy_fail_below'), var('accuracy_warn_below')),
            ('cohen_kappa', var('kappa_fail_below'), -1),
            ('kendall_tau', -1, var('kendall_tau_warn_below')),
            ('spearman_rho', -1, var('spearman_rho_warn_below')),
        ] %}
            when metric = '{{ metric }}' then case
                when level < {{ as_double(fail_below) }} or level is null then 'fail'
                when level < {{ as_double(warn_below) }} then 'warn'
                else 'pass'
            end
        {%- endfor %}
        when metric = 'accuracy_rise_with_margin'
            then case when level > 0 or accuracy = 1 then 'pass' else 'warn' end
        when metric = 'unscored_pairs' and level > n * {{ as_double(var('unscored_fail_above')) }}
            then 'fail'
        when metric in ('unscored_pairs', 'equal_score_prompts') and level > 0 then 'warn'
    end
{%- endmacro %}

{% macro kappa_band(kappa) -%}
    case
        {%- for below, band in [
            (0, 'worse than chance'), (0.2, 'slight'), (0.4, 'fair'), (0.6, 'moderate'), (0.8, 'substantial'),
        ] %}
            when {{ kappa }} < {{ as_double(below) }} then '{{ band }}'
        {%- endfor %}
        else 'almost perfect'
    end
{%- endmacro %}
