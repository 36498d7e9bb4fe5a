-- Changes to the supply, bucketed as in income.sql.
SELECT width_bucket(quarter, $3::timestamptz[]) AS bucket, account,
       sum(faucet) AS faucet, sum(sink) AS sink, sum(debt) AS debt, sum(change) AS change
FROM tollgate.money_flows
WHERE (world, currency) = ($1, $2) AND quarter < $4 AND ($5 OR NOT sim)
GROUP BY 1, 2
