-- Of the moves between two players or groups, those between a sim and a person.
INSERT INTO flows AS held (world, quarter, account, currency, sim, faucet, sink)
WITH sims AS NOT MATERIALIZED (SELECT player, world, sim FROM players WHERE sim)
SELECT batch.world, quarter, 'transfers', currency, side.sim, sum(faucet), sum(sink)
FROM batch
LEFT JOIN sims AS givers ON (givers.player, givers.world) = (giver, batch.world)
LEFT JOIN sims AS takers ON (takers.player, takers.world) = (taker, batch.world)
CROSS JOIN LATERAL (SELECT coalesce(taker_sim, takers.sim, false) AS to_sim) AS taken
CROSS JOIN LATERAL (VALUES (to_sim, amount, 0), (NOT to_sim, 0, amount)) AS side (sim, faucet, sink)
WHERE coalesce(giver_sim, givers.sim, false) <> to_sim
GROUP BY 1, 2, 3, 4, 5
ON CONFLICT (world, quarter, account, currency, sim) DO UPDATE
SET faucet = held.faucet + excluded.faucet, sink = held.sink + excluded.sink
