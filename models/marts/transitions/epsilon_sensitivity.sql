with epsilons as (
    select {{ as_double('epsilon') }} as epsilon
    from (values ('{{ epsilon_grid() | join("'), ('") }}')) as grid (epsilon)
),

changes as (
    select 'row' as unit, mode as default_mode, delta_proxy, delta_judge, delta_judge_2, transitions
    from {{ ref('int_transition_cells') }}
    union all
    select
        'checkpoint' as unit, mode as default_mode, delta_proxy, delta_judge, delta_judge_2,
        1 as transitions
    from {{ ref('checkpoint_transitions') }}
),

tried as (
    select changes.*, epsilons.epsilon from changes cross join epsilons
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
