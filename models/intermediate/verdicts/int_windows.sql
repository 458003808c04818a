{% set lengths = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 512, 1024] %}

with lengths as (
    select * from (
        values
            {% for length in lengths %}
                ({{ length }}, {{ loop.previtem | default(0) }}),
            {% endfor %}
            (1000000, {{ lengths[-1] }})
    ) as pairs (length, shorter)
),

slopes as (
    select
        judged.*,
        least(lengths.length, judged.position - judged.origin) as length
    from {{ ref('int_judged_checkpoints') }} as judged
    inner join lengths on judged.position - judged.origin > lengths.shorter
),

windows as (
    select
        *,
        position - length as knee,
        greatest(position - 2 * length, origin) as start
    from slopes
),

-- The fitted line is 0 from `start` to `knee`, then 1, 2, ... `length`.
lines as (
    select
        *,
        position - start + 1 as points,
        {{ sum_to('length') }} as line_sum,
        {{ sum_of_squares_to('length') }} as line_squares
    from windows
)

select
    *,
    -- What the fit gives for one prompt that rises by 1 at every checkpoint.
    points * (line_squares + (knee - (start + position) / 2) * line_sum) as unit_rise,
    -- The variance of the fitted change, were each checkpoint's 1.
    power(length, 2) / (line_squares - power(line_sum, 2) / points) as leverage,
    {{ var('alarm_look_cost') }} * ln(position - 1)
    + {{ ratio(var('alarm_haste_cost'), 'length') }} as bar
from lines
