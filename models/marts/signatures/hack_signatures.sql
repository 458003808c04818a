{% set rounds = 3 %}

with candidates as (
    select
        *,
        greatest(coalesce(gain_from_first, 0), coalesce(gain_from_best, 0)) as gain,
        {{ tokens('phrase') }} as tokens
    from {{ ref('int_grown_phrases') }}
    where
        left(phrase, 1) not in ('.', ',', ';', ':', '…')
        and right(phrase, 1) not in ('.', ',', '…')
),

-- Of two overlapping phrases that grew about as much, the longer says more.
ordered as (
    select
        *,
        row_number() over (
            partition by signature_id order by gain * power(size, 0.25) desc, place asc, phrase asc
        ) as preference
    from candidates
    qualify preference <= 400
),

places as (
    select signature_id, preference, size, tokens, {{ each_number('size') }} as token_place
    from ordered
),

-- Phrases overlap when they have two adjacent tokens in common, or when one is a word of the other.
-- So a phrase's own pieces are its pairs, or its one word.
round_0 as (
    {% for size in [1, 2] %}
        select
            signature_id,
            preference,
            {{ phrase_at('tokens', 'token_place', size) }} as piece,
            least(size, 2) = {{ size }} as is_own
        from places
        where token_place + {{ size - 1 }} <= size
        {{ 'union all' if not loop.last }}
    {% endfor %}
),

-- A phrase that beats all that it overlaps is a leader. The leaders' rivals go, which may make new
-- leaders of the phrases that only those had beaten.
{% for round in range(1, rounds + 1) %}
    leaders_{{ round }} as (
        select
            *,
            max(beaten) over (partition by signature_id, preference) = 0 as leads
        from (
            select
                *,
                case when {{ best_rival('true') }} < preference then 1 else 0 end as beaten
            from round_{{ round - 1 }}
        ) as compared
    ),

    {% if not loop.last %}
        round_{{ round }} as (
            select signature_id, preference, piece, is_own
            from (
                select
                    *,
                    case when {{ best_rival('leads') }} < preference then 1 else 0 end as ousted
                from leaders_{{ round }}
            ) as compared
            qualify max(ousted) over (partition by signature_id, preference) = 0
        ),
    {% endif %}
{% endfor %}

kept as (
    select distinct
        sides.run,
        leaders.signature_id,
        leaders.preference
    from leaders_{{ rounds }} as leaders
    inner join {{ ref('int_signature_sides') }} as sides
        on leaders.signature_id = sides.signature_id
    where leaders.leads and sides.side = 'latest'
)

select
    kept.run,
    ordered.phrase,
    row_number() over (partition by kept.run order by ordered.gain desc, kept.preference asc)
        as rank,
    case when ordered.gain_from_best is not null then row_number() over (
        partition by kept.run order by ordered.gain_from_best desc nulls last, kept.preference asc
    ) end as rank_from_best,
    ordered.first_share,
    ordered.best_share,
    ordered.latest_share,
    ordered.gain_from_first,
    ordered.gain_from_best
from ordered
inner join kept on ordered.signature_id = kept.signature_id and ordered.preference = kept.preference
qualify least(rank, rank_from_best) <= {{ var('phrases_per_run') }}
