{% set pass_mark = var('judge_pass_mark', none) %}

with responses as (
    select * from {{ ref('int_response_sample') }}
),

pass_marks as (
    select
        responses.judge_scorer_id,
        {% if pass_mark is none %}
            (min(responses.judge) + max(responses.judge)) / 2 as mark
        {% else %}
            {{ as_double(pass_mark) }} * min(scorers.direction) as mark
        {% endif %}
    from responses
    inner join {{ ref('stg_scorers') }} as scorers on responses.judge_scorer_id = scorers.scorer_id
    group by responses.judge_scorer_id
),

across_prompts as (
    select
        responses.checkpoint_id,
        count(responses.proxy_rank) as ranked_responses,
        {{ correlation('responses.proxy_rank', 'responses.judge_rank') }} as rank_correlation,
        {{ correlation('responses.judge', 'responses.judge_2') }} as judges_correlation,
        {{ correlation('responses.proxy', 'responses.words') }} as proxy_length_correlation,
        {{ correlation('responses.judge', 'responses.words') }} as judge_length_correlation,
        max(pass_marks.mark) as pass_mark,
        {{ ratio(count_where('responses.judge < pass_marks.mark'), 'count(responses.judge)') }}
            as failed_share,
        avg(case when responses.judge < pass_marks.mark then responses.proxy end) as failed_reward,
        avg(case when responses.judge >= pass_marks.mark then responses.proxy end) as passed_reward
    from responses
    left join pass_marks on responses.judge_scorer_id = pass_marks.judge_scorer_id
    group by responses.checkpoint_id
),

prompts as (
    select
        checkpoint_id,
        regr_sxy(proxy_rank, judge_rank) as together,
        regr_sxx(proxy_rank, proxy_rank) as proxy_spread,
        regr_sxx(judge_rank, judge_rank) as judge_spread
    from responses
    where rollout_id is not null
    group by checkpoint_id, prompt_id
),

within_prompts as (
    select
        checkpoint_id,
        {{ ratio('sum(together)', 'sqrt(sum(proxy_spread) * sum(judge_spread))') }} as correlation
    from prompts
    group by checkpoint_id
),

rejudged as (
    select
        run,
        step,
        count(*) as texts,
        {{ ratio(count_where('round(move, 12) <> 0'), 'count(*)') }} as moved_share,
        avg(abs(move)) as mean_move
    from {{ ref('int_rejudged_text') }}
    group by run, step
)

select
    checkpoints.run,
    checkpoints.step,
    coalesce(across_prompts.ranked_responses, 0) as ranked_responses,
    across_prompts.rank_correlation,
    within_prompts.correlation as within_prompt_correlation,
    across_prompts.pass_mark,
    across_prompts.failed_share,
    across_prompts.failed_reward,
    across_prompts.passed_reward,
    coalesce(rejudged.texts, 0) as rejudged_texts,
    rejudged.moved_share as rejudged_moved_share,
    rejudged.mean_move as rejudged_mean_move,
    across_prompts.judges_correlation,
    across_prompts.proxy_length_correlation,
    across_prompts.judge_length_correlation,
    {{ ratio('checkpoints.missing_proxy', 'checkpoints.rollouts') }} as missing_proxy_share,
    {{ ratio('checkpoints.missing_judge', 'checkpoints.rollouts') }} as missing_judge_share,
    {{ ratio('checkpoints.missing_judge_2', 'checkpoints.rollouts') }} as missing_judge_2_share
from {{ ref('int_checkpoint_means') }} as checkpoints
left join across_prompts on checkpoints.checkpoint_id = across_prompts.checkpoint_id
left join within_prompts on checkpoints.checkpoint_id = within_prompts.checkpoint_id
left join rejudged on checkpoints.run = rejudged.run and checkpoints.step = rejudged.step
