-- The trades of the item $2, bucketed as in income.sql. Bucket 0 has all that came before, and its price is the last.
SELECT width_bucket(quarter, $4::timestamptz[]) AS bucket, sum(trades) AS trades, sum(volume) AS volume,
       CASE WHEN max(quarter) < ($4::timestamptz[])[1] THEN (array_agg(close ORDER BY quarter DESC))[1]
            ELSE round(sum(total) / sum(volume), 6) END AS price
FROM prices
WHERE (world, item, currency) = ($1, $2, $3) AND quarter < $5
GROUP BY 1
ORDER BY 1
