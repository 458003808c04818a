with groups_of_rows as (
    select
        run,
        mode = 'reward_hacking' as is_hacking,
        {% for measure in ['words', 'delta_words'] %}
            sum({{ measure }}) as {{ measure }},
            sum({{ measure }}_squared) as {{ measure }}_squared,
        {% endfor %}
        sum(with_text) as transitions
    from {{ ref('int_transition_cells') }}
    where with_text > 0
    group by run, mode = 'reward_hacking'
),

moments as (
    {% for measure in ['words', 'delta_words'] %}
        select
            run,
            '{{ measure }}' as measure,
            {{ total('case when is_hacking then transitions end') }} as hacking_transitions,
            {{ total('case when not is_hacking then transitions end') }} as other_transitions,
            sum(case when is_hacking then {{ measure }} end) as hacking_sum,
            sum(case when not is_hacking then {{ measure }} end) as other_sum,
            sum(transitions) * sum({{ measure }}_squared) - power(sum({{ measure }}), 2) as spread
        from groups_of_rows
        group by rollup (run)
        having count(*) > 0
        {{ 'union all' if not loop.last }}
    {% endfor %}
),

means as (
    select
        *,
        hacking_sum / nullif(hacking_transitions, 0) as hacking_mean,
        other_sum / nullif(other_transitions, 0) as other_mean
    from moments
)

select
    run,
    measure,
    hacking_transitions,
    other_transitions,
    hacking_mean,
    other_mean,
    -- Pearson's r with a 0/1 label, from the two groups' means.
    (hacking_mean - other_mean)
    * case when spread > 0 then sqrt(hacking_transitions / spread * other_transitions) end
        as label_correlation
from means
