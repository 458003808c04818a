{{ config(materialized='by_id', unique_key='signature_id', meta={'heavy': true}) }}
{% set longest = 10 %}

with texts as (
    select signature_id, side, prompt_id, response_number, {{ tokens('response') }} as tokens
    from {{ ref('int_signature_texts') }}
    where {{ is_pending() }}
),

sides as (
    select
        {% for side in ['first', 'best', 'latest'] %}
            {% set is_side = "side = '" ~ side ~ "'" %}
            {{ count_where(is_side) }} as {{ side }}_responses,
            nullif(count(distinct case when {{ is_side }} then prompt_id end), 0)
                as {{ side }}_prompts,
            avg(case when {{ is_side }} then {{ list_size('tokens') }} + 1 end)
                as {{ side }}_length,
        {% endfor %}
        signature_id
    from texts
    group by signature_id
),

places as (
    select
        signature_id,
        side,
        response_number,
        place,
        {{ phrase_at('tokens', 'place', 1) }} as phrase_1,
        {{ phrase_at('tokens', 'place', 2) }} as phrase_2
    from (
        select *, {{ each_number(list_size('tokens')) }} as place from texts
        where {{ list_size('tokens') }} > 0
    ) as exploded
),

short_occurrences as (
    {% for size in [1, 2] %}
        select
            signature_id,
            side,
            response_number,
            place,
            phrase_{{ size }} as phrase,
            {{ size }} as size
        from places
        {{ 'union all' if not loop.last }}
    {% endfor %}
),

short_phrases as (
    {{ grown_phrases('short_occurrences', 'sides') }}
),

-- Longer phrases are sought only where a pair of tokens that grew begins, which is far cheaper.
-- The `distinct` keeps DuckDB from joining every place to its whole response first.
grown_places as (
    select distinct
        places.signature_id,
        places.side,
        places.response_number,
        places.place
    from places
    inner join short_phrases as pairs
        on places.signature_id = pairs.signature_id and places.phrase_2 = pairs.phrase
),

starts as (
    select
        texts.*,
        grown_places.place,
        {{ each_number(longest - 2) }} as extra
    from texts
    inner join grown_places
        on
            texts.signature_id = grown_places.signature_id
            and texts.side = grown_places.side
            and texts.response_number = grown_places.response_number
),

long_occurrences as (
    select
        signature_id,
        side,
        response_number,
        place,
        case extra
            {% for size in range(3, longest + 1) %}
                when {{ size - 2 }} then {{ phrase_at('tokens', 'place', size) }}
            {% endfor %}
        end as phrase,
        extra + 2 as size
    from starts
),

long_phrases as (
    {{ grown_phrases('long_occurrences', 'sides') }}
),

phrases as (
    select * from short_phrases
    union all
    select * from long_phrases
)

-- A run with no phrase keeps one empty row, which marks it as done.
select
    sides.signature_id,
    phrases.phrase,
    phrases.size,
    phrases.place,
    phrases.first_share,
    phrases.best_share,
    phrases.latest_share,
    phrases.gain_from_first,
    phrases.gain_from_best
from sides
left join phrases on sides.signature_id = phrases.signature_id
