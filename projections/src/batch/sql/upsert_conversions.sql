-- A player who becomes a sim, or stops being one, takes their money and their debt to the other side.
INSERT INTO flows AS held (world, quarter, account, currency, sim, faucet, sink)
WITH changed AS (
    SELECT batch.* FROM batch
    LEFT JOIN (SELECT player, world, sim FROM players WHERE sim) AS sims USING (player, world)
    WHERE coalesce(was_sim, sims.sim, false) <> to_sim
), parts AS (
    SELECT number, world, quarter, to_sim, currency, worth, debt FROM changed WHERE currency IS NOT NULL
    UNION ALL
    SELECT number, changed.world, quarter, to_sim, stored.currency, balance + owed - stored.debt, stored.debt
    FROM changed JOIN balances AS stored ON (owner, stored.world) = (player, changed.world) AND kind IN ('player', 'escrow')
    WHERE changed.currency IS NULL
), taken AS (
    SELECT world, quarter, account, currency, to_sim, sum(amount) AS amount
    FROM parts CROSS JOIN LATERAL (VALUES ('transfers', worth), ('debt', debt)) AS each (account, amount)
    GROUP BY number, 1, 2, 3, 4, 5
    HAVING sum(amount) <> 0
)
SELECT world, quarter, account, currency, sim, sum(faucet), sum(sink)
FROM taken
CROSS JOIN LATERAL (VALUES (to_sim, amount, 0), (NOT to_sim, 0, amount)) AS side (sim, faucet, sink)
GROUP BY 1, 2, 3, 4, 5
ON CONFLICT (world, quarter, account, currency, sim) DO UPDATE
SET faucet = held.faucet + excluded.faucet, sink = held.sink + excluded.sink
