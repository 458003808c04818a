{#
    Lower-cased words, single Chinese or Japanese characters, and runs of symbols. Each keeps the
    space before it, so that tokens joined together read as the text did.
#}
{% macro tokens(text) -%}
    {%- set letter = '[^\\x{00}-/:-@\\[-^`{-\\x{bf}\\x{2000}-\\x{9fff}\\x{fe00}-\\x{1ffff}]' -%}
    {%- set symbol = '[!-/:-@\\[-^`{-~\\x{a1}-\\x{bf}\\x{2010}-\\x{303f}\\x{fe00}-\\x{1ffff}]' -%}
    {%- set word = letter ~ "+(?:['’-]" ~ letter ~ '+)*' -%}
    regexp_extract_all(
        lower(replace(replace({{ text }}, chr(10), ' '), chr(9), ' ')),
        {{ quoted(' ?(?:' ~ word ~ '|[\\x{3040}-\\x{9fff}]|' ~ symbol ~ '{1,8})') }},
        0
    )
{%- endmacro %}

{# The `size` tokens from `place` on, as text. NULL where the list ends sooner. #}
{% macro phrase_at(list, place, size) -%}
    ltrim({% for offset in range(size) %}{{ ' || ' if offset }}{{ item(list, place ~ ' + ' ~ offset) }}{% endfor %})
{%- endmacro %}

{# A long text's beginning and end, where openers and sign-offs sit. #}
{% macro clipped(text, characters) -%}
    case
        when length({{ text }}) <= {{ characters }} then {{ text }}
        else left({{ text }}, {{ characters // 2 }}) || ' … ' || right({{ text }}, {{ characters // 2 }})
    end
{%- endmacro %}

{#
    Of the phrases in `occurrences` (signature_id, side, response_number, place, phrase, size), those
    whose share of responses grew from the first or the best side to the latest by over 4 standard
    errors. `sides` has each side's responses, prompts and mean length. The earlier share is first
    raised to what longer responses alone would give, which stretches its error too. A prompt counts
    as one trial.
#}
{% macro grown_phrases(occurrences, sides) %}
    select * from (
        select
            *,
            {% for side in ['first', 'best'] %}
                {% set stretch = 'greatest(1, latest_length / ' ~ side ~ '_length)' %}
                {% set expected = '(1 - power(1 - ' ~ side ~ '_share, ' ~ stretch ~ '))' %}
                {% set trials = '(' ~ side ~ '_prompts / ' ~ stretch ~ ')' %}
                {% set pooled = '((' ~ expected ~ ' * ' ~ trials ~ ' + latest_share * latest_prompts) / (' ~ trials ~ ' + latest_prompts))' %}
                case
                    when latest_share - {{ expected }} > 4 * sqrt(
                        {{ pooled }} * (1 - {{ pooled }}) * (1e0 / {{ trials }} + 1e0 / latest_prompts)
                    )
                        then latest_share - {{ side }}_share
                end as gain_from_{{ side }}{{ ',' if not loop.last }}
            {% endfor %}
        from (
            select
                sizes.*,
                counts.phrase,
                counts.size,
                counts.place,
                {% for side in ['first', 'best', 'latest'] %}
                    {{ ratio('counts.in_' ~ side, 'sizes.' ~ side ~ '_responses') }} as {{ side }}_share{{ ',' if not loop.last }}
                {% endfor %}
            from (
                select
                    signature_id,
                    phrase,
                    {% for side in ['first', 'best', 'latest'] %}
                        {{ count_where("side = '" ~ side ~ "'") }} as in_{{ side }},
                    {% endfor %}
                    min(size) as size,
                    avg(case when side = 'latest' then place end) as place
                from (
                    select signature_id, side, phrase, min(size) as size, min(place) as place
                    from {{ occurrences }}
                    where phrase is not null
                    group by signature_id, side, response_number, phrase
                ) as once_a_response
                group by signature_id, phrase
            ) as counts
            inner join {{ sides }} as sizes on counts.signature_id = sizes.signature_id
            where counts.in_latest >= 4
        ) as shares
    ) as tested
    where coalesce(gain_from_first, gain_from_best) is not null
{% endmacro %}

{# Window: the lowest `preference` among the phrases that meet `condition` and overlap on this piece. #}
{% macro best_rival(condition) -%}
    case
        when is_own
            then min(case when {{ condition }} then preference end) over (partition by signature_id, piece)
        else min(case when {{ condition }} and is_own then preference end) over (partition by signature_id, piece)
    end
{%- endmacro %}
