-- Payouts up to $4, by the buckets that start at $3. Bucket 0 is all that came before.
SELECT width_bucket(quarter, $3::timestamptz[]) AS bucket, profession, sum(actions) AS actions, sum(net) AS net,
       sum(reversed) AS reversed, sum(cut) AS cut,
       sum(pattern) AS pattern, sum(diminishing) AS diminishing, sum(hoarding) AS hoarding
FROM income
WHERE (world, currency) = ($1, $2) AND quarter < $4 AND ($5 OR NOT sim)
GROUP BY 1, 2
