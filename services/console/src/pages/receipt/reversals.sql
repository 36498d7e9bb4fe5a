-- Each time that one of the results $2 was reversed, or that its reversal was undone.
SELECT data ->> 'event' AS result, type = 'reversal.lifted' AS undone, cause, at, extract(epoch FROM at) AS instant, key,
       coalesce(data ->> 'reason', '') AS reason
FROM events
WHERE type IN ('reversal.applied', 'reversal.lifted') AND data ->> 'event' = ANY ($2) AND world = $1
ORDER BY position
