{% set roles = ['proxy', 'judge', 'judge_2'] %}

with by_slice as (
    select
        run,
        slice,
        position,
        {% for role in roles %}
            sum({{ role }}) as {{ role }},
        {% endfor %}
        sum(span) as span
    from {{ ref('int_changes') }}
    group by run, slice, position
),

rates as (
    select
        {% for role in roles %}
            {{ ratio('sum(' ~ role ~ ')', 'sum(span)') }} as {{ role }},
        {% endfor %}
        run,
        scope,
        position
    from ({{ in_both_scopes('by_slice') }}) as scoped
    group by run, scope, position
),

scopes as (
    select distinct run, scope from rates
),

series as (
    select
        {% for role in roles %}
            rates.{{ role }},
            rates.{{ role }} - lag(rates.{{ role }}) over (
                partition by scopes.run, scopes.scope order by judged.position
            ) as {{ role }}_bend,
        {% endfor %}
        scopes.run,
        scopes.scope,
        judged.step,
        judged.position,
        judged.origin
    from scopes
    inner join {{ ref('int_judged_checkpoints') }} as judged on scopes.run = judged.run
    left join rates on {{ same_scope('scopes', 'rates') }} and judged.position = rates.position
),

levels as (
    select
        run,
        scope,
        step,
        position,
        {% for role in roles %}
            sum(coalesce({{ role }}, 0)) {{ so_far('run, scope') }} as {{ role }},
            -- A second difference of independent values has six times their variance.
            avg(power({{ role }}_bend, 2) / 6) {{ so_far('run, scope, origin') }}
                as {{ role }}_zigzag,
        {% endfor %}
        count(judge_bend) {{ so_far('run, scope, origin') }} as bends
    from series
)

select
    *,
    sum(judge) {{ so_far('run, scope') }} as judge_sum
from levels
