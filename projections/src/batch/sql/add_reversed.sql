-- Counts each reversed or restored payout in the quarter hour that it was earned in. Payouts have no index by id, and `IS TRUE`
-- has Postgres read each player's once, however many of them were reversed.
UPDATE income SET reversed = reversed + CASE WHEN (SELECT bool_and(is_reversed) FROM batch) THEN taken.net ELSE -taken.net END
FROM (SELECT world, date_bin('15 minutes', at, 'epoch') AS quarter, profession, currency,
             evidence::jsonb @> '{"sim": true}' AS sim, sum(net) AS net
      FROM payouts
      WHERE player = ANY (ARRAY(SELECT DISTINCT player FROM batch))
        AND ((world, id) IN (SELECT world, event FROM batch)) IS TRUE
      GROUP BY 1, 2, 3, 4, 5) AS taken
WHERE (income.world, income.quarter, income.profession, income.currency, income.sim)
    = (taken.world, taken.quarter, taken.profession, taken.currency, taken.sim)
