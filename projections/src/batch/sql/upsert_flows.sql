INSERT INTO flows AS held
SELECT world, quarter, account, currency, coalesce(flow.sim, sims.sim, false), sum(faucet), sum(sink)
FROM unnest($1::text[], $2::timestamptz[], $3::text[], $4::boolean[], $5::text[], $6::text[],
            $7::numeric[], $8::numeric[])
    AS flow (world, quarter, player, sim, account, currency, faucet, sink)
LEFT JOIN (SELECT player, world, sim FROM players WHERE sim) AS sims USING (player, world)
GROUP BY 1, 2, 3, 4, 5
ON CONFLICT (world, quarter, account, currency, sim) DO UPDATE
SET faucet = held.faucet + excluded.faucet, sink = held.sink + excluded.sink
