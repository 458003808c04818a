{{ config(materialized='ephemeral') }}
{% set roles = ['proxy', 'judge', 'judge_2'] %}
{% set series = roles + ['span'] %}

with changes as (
    select * from {{ ref('int_changes') }}
    where run in (select pending.run from ({{ pending_runs() }}) as pending)
),

prompt_groups as (
    select
        run,
        slice,
        prompt_group,
        row_number() over (order by run, slice nulls last, prompt_group) as group_id
    from changes
    group by run, slice, prompt_group
),

-- A group that is not seen at a checkpoint stays where it was, and so does its `span`.
levels as (
    select
        {% for name in series %}
            sum({{ as_double('coalesce(sum(changes.' ~ name ~ '), 0)') }}) over (
                partition by prompt_groups.group_id order by judged.position
                rows unbounded preceding
            ) as {{ name }},
        {% endfor %}
        prompt_groups.group_id,
        judged.position
    from prompt_groups
    inner join {{ ref('int_judged_checkpoints') }} as judged on prompt_groups.run = judged.run
    left join changes
        on
            prompt_groups.run = changes.run
            and prompt_groups.slice is not distinct from changes.slice
            and prompt_groups.prompt_group = changes.prompt_group
            and judged.position = changes.position
    group by prompt_groups.group_id, judged.position
),

running as (
    select
        {% for name in series %}
            sum({{ name }}) {{ so_far('group_id') }} as {{ name }}_sum,
            sum({{ name }} * position) {{ so_far('group_id') }} as {{ name }}_moment,
        {% endfor %}
        group_id,
        position
    from levels
),

-- Each group's covariance with the window's line, from three rows whatever the window's length.
fits as (
    select
        {% for name in series %}
            windows.points * (
                latest.{{ name }}_moment - knee.{{ name }}_moment
                - windows.knee * (latest.{{ name }}_sum - knee.{{ name }}_sum)
            ) - windows.line_sum * (latest.{{ name }}_sum - coalesce(earlier.{{ name }}_sum, 0))
                as {{ name }},
        {% endfor %}
        windows.run,
        prompt_groups.slice,
        windows.position,
        windows.length
    from {{ ref('int_windows') }} as windows
    inner join prompt_groups on windows.run = prompt_groups.run
    inner join running as latest
        on prompt_groups.group_id = latest.group_id and windows.position = latest.position
    -- The knee exists, but an inner join may be reordered to pair all of a group's checkpoints.
    left join running as knee
        on prompt_groups.group_id = knee.group_id and windows.knee = knee.position
    left join running as earlier
        on prompt_groups.group_id = earlier.group_id and windows.start - 1 = earlier.position
),

by_slice as (
    select
        run,
        slice,
        position,
        length,
        {% for name in series %}
            sum({{ name }}) as {{ name }},
            sum({{ name }} * {{ name }}) as {{ name }}_squares,
        {% endfor %}
        {% for role in roles %}
            sum({{ role }} * span) as {{ role }}_by_span,
        {% endfor %}
        sum(judge * judge_2) as judge_by_judge_2
    from fits
    where span > 0
    group by run, slice, position, length
)

select
    run,
    scope,
    position,
    length,
    {% for name in series %}
        sum({{ name }}) as {{ name }},
        sum({{ name }}_squares) as {{ name }}_squares,
    {% endfor %}
    {% for role in roles %}
        sum({{ role }}_by_span) as {{ role }}_by_span,
    {% endfor %}
    sum(judge_by_judge_2) as judge_by_judge_2
from ({{ in_both_scopes('by_slice') }}) as scoped
group by run, scope, position, length
