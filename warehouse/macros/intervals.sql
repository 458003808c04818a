{# Intervals are formulas rather than resamples, so they are the same in every build and engine. #}

{# The 97.5% point of Student's t: exact below 3 degrees of freedom, then a Cornish-Fisher series. #}
{% macro t_critical(df) -%}
    case
        when {{ df }} >= 3
            then 1.959964e0 + (2.372272e0 + (2.822499e0 + (2.555850e0 + 1.589534e0
                / ({{ df }})) / ({{ df }})) / ({{ df }})) / ({{ df }})
        when {{ df }} >= 2 then 4.302653e0
        when {{ df }} >= 1 then 12.706205e0
    end
{%- endmacro %}

{# Aggregate: half the width of the 95% interval for the mean of independent values. #}
{% macro mean_margin(value) -%}
    {{ t_critical('count(' ~ value ~ ') - 1') }} * stddev_samp({{ value }}) / sqrt(nullif(count({{ value }}), 0))
{%- endmacro %}

{# One end of the 95% Wilson interval for a share of independent trials; `side` is '-' or '+'. #}
{% macro wilson(share, trials, side) -%}
    {%- set z2 = '3.841459e0 / ' ~ trials -%}
    case when {{ trials }} > 0 then least(1, greatest(0, (
        {{ share }} + {{ z2 }} / 2 {{ side }} sqrt({{ z2 }} * ({{ share }} * (1 - {{ share }}) + {{ z2 }} / 4))
    ) / (1 + {{ z2 }}))) end
{%- endmacro %}

{# Aggregate: Pearson's r, and NULL where a side is constant. The engines' own corr() differ there. #}
{% macro correlation(x, y) -%}
    {{ ratio(
        'regr_sxy(' ~ x ~ ', ' ~ y ~ ')',
        'sqrt(regr_sxx(' ~ x ~ ', ' ~ y ~ ') * regr_syy(' ~ x ~ ', ' ~ y ~ '))'
    ) }}
{%- endmacro %}
