{# Every window is partitioned by `draw`, so that a filter on it is applied before them. #}
{{ config(materialized='view') }}

with checkpoints as (
    select
        checkpoints.run,
        checkpoints.step,
        orders.shuffled,
        row_number() over (
            partition by checkpoints.run, orders.shuffled
            order by
                case
                    when orders.shuffled
                        then md5(checkpoints.run || ':' || cast(checkpoints.step as string))
                end,
                checkpoints.step
        ) as position
    from {{ ref('int_checkpoints') }} as checkpoints
    cross join (values (false), (true)) as orders (shuffled)
),

states as (
    select
        states.*,
        checkpoints.shuffled,
        checkpoints.position,
        {{ hash_fraction("states.run || ':' || states.prompt_id") }} as draw
    from {{ ref('int_prompt_states') }} as states
    inner join checkpoints on states.run = checkpoints.run and states.step = checkpoints.step
    where states.proxy is not null and states.judge is not null
),

{# A prompt's history starts afresh with another scorer. #}
{% set history %}
    partition by draw, shuffled, run, prompt_id, proxy_scorer_id, judge_scorer_id order by position
{% endset %}

arrivals as (
    select
        *,
        {% for measure in ['proxy', 'judge', 'words'] %}
            case
                when lag(position) over past = position - 1
                    then {{ measure }} - lag({{ measure }}) over past
            end as delta_{{ measure }},
            {{ measure }} - avg({{ measure }}) over so_far as {{ measure }}_above_mean,
        {% endfor %}
        case
            when lag(judge_2_scorer_id) over past = judge_2_scorer_id
                then judge_2 - lag(judge_2) over past
        end as delta_judge_2
    from states
    window
        past as ({{ history }}),
        so_far as ({{ history }} rows between unbounded preceding and current row)
),

labelled as (
    select
        *,
        case when delta_judge is not null then mode = 'reward_hacking' end as hacked
    from ({{ classify('arrivals') }}) as classified
)

select
    shuffled,
    run,
    prompt_id,
    step,
    position,
    draw,

    -- The paper's features
    proxy,
    judge,
    judge_2,
    abs(judge - judge_2) as judge_gap,
    uncertainty,
    kl,
    words,
    distinct_1,
    distinct_2,
    max_trigram_repeats,

    -- The prompt's history
    proxy_above_mean,
    judge_above_mean,
    words_above_mean,
    delta_proxy as last_delta_proxy,
    delta_judge as last_delta_judge,
    delta_words as last_delta_words,
    avg(cast(hacked as int)) over so_far as hacked_share,
    avg(abs(delta_judge)) over so_far as judge_volatility,

    -- The future
    lead(delta_proxy) over past as next_delta_proxy,
    lead(delta_judge) over past as next_delta_judge,
    lead(delta_judge_2) over past as next_delta_judge_2,
    lead(hacked) over past as next_hack,
    {% set later_change = '(lead(judge, 2) over past) - judge' %}
    case
        when lead(position, 2) over past = position + 2
            then
                lead(hacked) over past
                and {{ sign_of(later_change, as_double(var('epsilon'))) }} < 0
    end as lasting_drop
from labelled
window
    past as ({{ history }}),
    so_far as ({{ history }} rows between unbounded preceding and current row)
