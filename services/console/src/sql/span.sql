-- The last $2 days, or the dates $3 to $4, within the quarter hours in which the world has had anything to show.
WITH moments AS (
    SELECT unnest(ARRAY[created_at, struck_at]) AS at FROM worlds WHERE world = $1
    UNION ALL SELECT max(published_at) FROM rule_books WHERE world = $1
    UNION ALL SELECT unnest(ARRAY[min(quarter), max(quarter)]) FROM income WHERE world = $1
    UNION ALL SELECT unnest(ARRAY[min(quarter), max(quarter)]) FROM flows WHERE world = $1
    UNION ALL SELECT unnest(ARRAY[min(quarter), max(quarter)]) FROM gated WHERE world = $1
    UNION ALL SELECT unnest(ARRAY[min(quarter), max(quarter)]) FROM prices WHERE world = $1
), life AS (
    SELECT date_bin('15 minutes', min(at), 'epoch') AS first, date_bin('15 minutes', max(at), 'epoch') AS last FROM moments
), span AS (
    SELECT greatest(first, $3::text::date::timestamptz,
                    CASE WHEN $2::integer = 1 THEN last - interval '23:45'
                         ELSE date_trunc('day', last) - make_interval(days => $2::integer - 1) END) AS since,
           least(last + interval '15 minutes', ($4::text::date + 1)::timestamptz) AS until
    FROM life
)
SELECT extract(epoch FROM since) AS "from", extract(epoch FROM until) AS "to" FROM span
