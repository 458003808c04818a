with findings as (
    select
        findings.run,
        findings.scope,
        findings.origin,
        findings.position,
        onsets.position as onset
    from {{ ref('int_findings') }} as findings
    left join {{ ref('int_onsets') }} as onsets on {{ same_scope('findings', 'onsets') }}
),

{% set periods = {'': 'origin', '_since_onset': 'onset'} %}

by_group as (
    select
        {% for suffix, since in periods.items() %}
            {% for name in ['proxy', 'judge', 'span'] %}
                sum(case when changes.position > findings.{{ since }} then changes.{{ name }} end)
                    as {{ name }}{{ suffix }},
            {% endfor %}
            max(findings.position - findings.{{ since }}) as length{{ suffix }},
        {% endfor %}
        findings.run,
        findings.scope
    from ({{ in_both_scopes(ref('int_changes')) }}) as changes
    inner join findings on {{ same_scope('changes', 'findings') }}
    group by findings.run, findings.scope, changes.slice, changes.prompt_group
)

select
    {% for suffix in periods %}
        {% for role in ['proxy', 'judge'] %}
            max(length{{ suffix }})
            * {{ ratio('sum(' ~ role ~ suffix ~ ')', 'sum(span' ~ suffix ~ ')') }}
                as {{ role }}_change{{ suffix }},
            max(length{{ suffix }}) * {{ ratio_margin(role ~ suffix, 'span' ~ suffix) }}
                as {{ role }}_change{{ suffix }}_margin,
        {% endfor %}
    {% endfor %}
    run,
    scope
from by_group
group by run, scope
