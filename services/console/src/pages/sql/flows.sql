-- Faucets and sinks, bucketed as in income.sql. Each debtor has an account, and they are shown as one.
SELECT width_bucket(quarter, $3::timestamptz[]) AS bucket,
       CASE WHEN starts_with(account, 'debt:') THEN 'debt' ELSE account END AS account, sum(faucet) AS faucet, sum(sink) AS sink
FROM flows
WHERE (world, currency) = ($1, $2) AND quarter < $4 AND ($5 OR NOT sim)
GROUP BY 1, 2
