-- Counts each reversed payout in the quarter hour that it was earned in. Payouts have no index by id, and `IS TRUE`
-- has Postgres read each player's once, however many of them were reversed.
UPDATE income SET reversed = reversed + taken.net
FROM (SELECT world, date_bin('15 minutes', at, 'epoch') AS quarter, profession, currency,
             evidence::jsonb @> '{"sim": true}' AS sim, sum(net) AS net
      FROM payouts
      WHERE player = ANY (ARRAY(SELECT DISTINCT player FROM batch))
        AND ((world, id) IN (SELECT world, payout FROM batch)) IS TRUE
      GROUP BY 1, 2, 3, 4, 5) AS taken
WHERE (income.world, income.quarter, income.profession, income.currency, income.sim)
    = (taken.world, taken.quarter, taken.profession, taken.currency, taken.sim)
