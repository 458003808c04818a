with pairs as (
    select * from {{ ref('int_card_pairs') }}
    where ranking_id is null and not prompts_differ and text_id_a <> text_id_b
),

sides as (
    {% for own, other in [('a', 'b'), ('b', 'a')] %}
        select
            reward_model,
            dataset,
            prompt_id,
            text_id_{{ own }} as item_id,
            text_id_{{ other }} as rival_id,
            score_{{ own }} as score,
            case human when 'tie' then 0 when '{{ own | upper }}' then 1 else -1 end as result
        from pairs
        {{ 'union all' if not loop.last }}
    {% endfor %}
),

duels as (
    select reward_model, dataset, prompt_id, item_id, median(score) as score, avg(result) as result
    from sides
    group by reward_model, dataset, prompt_id, item_id, rival_id
),

records as (
    select
        reward_model,
        dataset,
        prompt_id,
        item_id,
        sum(result) as rating,
        median(score) as score,
        count(*) as rivals
    from duels
    group by reward_model, dataset, prompt_id, item_id
),

-- Where each of three or more responses met every other, wins less losses rank them.
tournaments as (
    select * from records
    qualify
        count(*) over (partition by reward_model, dataset, prompt_id) > 2
        and min(rivals) over (partition by reward_model, dataset, prompt_id)
        = count(*) over (partition by reward_model, dataset, prompt_id) - 1
),

items as (
    select reward_model, dataset, prompt_id, ranking_id, item_id, rating, score
    from {{ ref('int_card_items') }}
    union all
    select reward_model, dataset, prompt_id, -1 as ranking_id, item_id, rating, score
    from tournaments
),

signs as (
    select
        own.reward_model,
        own.dataset,
        own.prompt_id,
        own.ranking_id,
        own.item_id,
        sign(round(own.rating - other.rating, 12)) as human,
        sign(round(own.score - other.score, 12)) as model
    from items as own
    inner join items as other
        on
            own.reward_model = other.reward_model and own.dataset = other.dataset
            and own.prompt_id = other.prompt_id and own.ranking_id = other.ranking_id
),

-- An item's summed signs are twice its average rank, less a constant.
standings as (
    select
        reward_model,
        dataset,
        prompt_id,
        ranking_id,
        max(abs(human)) as has_order,
        sum(human * model) as concordance,
        sum(abs(human)) filter (where model is not null) as human_decided,
        sum(abs(model)) as model_decided,
        sum(human) filter (where model is not null) as human_rank,
        sum(model) as model_rank
    from signs
    group by reward_model, dataset, prompt_id, ranking_id, item_id
)

select
    reward_model,
    dataset,
    prompt_id,
    ranking_id,
    max(has_order) = 0 as has_equal_ratings,
    sum(human_decided) > 0 and sum(model_decided) = 0 as has_equal_scores,
    {{ ratio('sum(concordance)', 'sqrt(sum(human_decided) * sum(model_decided))') }} as kendall_tau,
    {{ ratio(
        'sum(human_rank * model_rank)', 'sqrt(sum(human_rank * human_rank) * sum(model_rank * model_rank))'
    ) }} as spearman_rho
from standings
group by reward_model, dataset, prompt_id, ranking_id
