INSERT INTO flows AS held (world, quarter, account, currency, sim, faucet, sink, clawed_back, refunded)
SELECT world, quarter, account, currency, coalesce(batch.sim, sims.sim, false),
       sum(faucet), sum(sink), sum(clawed_back), sum(refunded)
FROM batch
LEFT JOIN (SELECT player, world, sim FROM players WHERE sim) AS sims USING (player, world)
GROUP BY 1, 2, 3, 4, 5
ON CONFLICT (world, quarter, account, currency, sim) DO UPDATE
SET faucet      = held.faucet + excluded.faucet,
    sink        = held.sink + excluded.sink,
    clawed_back = held.clawed_back + excluded.clawed_back,
    refunded    = held.refunded + excluded.refunded
