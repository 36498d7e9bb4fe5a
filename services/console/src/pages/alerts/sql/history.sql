-- What the $3 called $4 had of the currency $2, on each day around $5.
SELECT span.day, coalesce(trim_scale(amount), 0) AS amount
FROM (SELECT greatest(min(day), $5::date - 21) AS first, least(max(day), $5::date + 7) AS last FROM faucet_days
      WHERE (subject, world, kind, currency) = ('', $1, 'total', $2)) AS ends
CROSS JOIN LATERAL (SELECT first + days AS day FROM generate_series(0, last - first) AS days) AS span
LEFT JOIN faucet_days AS own ON (subject, world, kind, currency, own.day) = ($4, $1, $3, $2, span.day)
ORDER BY 1
