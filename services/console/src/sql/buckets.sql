-- From $1 to $2 in steps of $3, counted from the start of a $4. The first may be a short one.
SELECT extract(epoch FROM start) AS start, to_char(start, 'YYYY-MM-DD HH24:MI') AS label, to_char(start, $5) AS tick
FROM (SELECT DISTINCT greatest(step, $1::timestamptz) AS start
      FROM generate_series(date_trunc($4, $1::timestamptz), $2::timestamptz, $3::text::interval) AS step) AS steps
WHERE start < $2::timestamptz
ORDER BY 1
