{% set grid = var('epsilon_grid') | map('float') | unique | list %}

with epsilons as (
    select {{ as_double('epsilon') }} as epsilon
    from (values ('{{ grid | join("'), ('") }}')) as grid (epsilon)
),

transitions as (
    {{ both_units('mode, delta_proxy, delta_judge, delta_judge_2') }}
),

-- Changes between the same two epsilons get the same labels, so one of them can stand for all.
classes as (
    select
        unit,
        mode as default_mode,
        {% for change in ['delta_proxy', 'delta_judge', 'delta_judge_2'] %}
            min({{ change }}) as {{ change }},
        {% endfor %}
        count(*) as transitions
    from transitions
    group by
        {% for change in ['delta_proxy', 'delta_judge', 'delta_judge_2'] %}
            {{ epsilons_passed(change, grid) }},
        {% endfor %}
        unit,
        mode
),

tried as (
    select classes.*, epsilons.epsilon from classes cross join epsilons
),

labelled as (
    {{ classify('tried', 'epsilon') }}
),

cells as (
    {{ units_and_modes() }}
)

select
    cells.unit,
    epsilons.epsilon,
    cells.mode,
    {{ total('labelled.transitions') }} as transitions,
    {{ total('case when labelled.judges_disagree then labelled.transitions end') }}
        as disagreements,
    {{ total('case when labelled.mode <> labelled.default_mode then labelled.transitions end') }}
        as changed_labels
from cells
cross join epsilons
left join labelled
    on
        cells.unit = labelled.unit
        and epsilons.epsilon = labelled.epsilon
        and cells.mode = labelled.mode
group by cells.unit, epsilons.epsilon, cells.mode
