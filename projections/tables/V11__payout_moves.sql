-- From here the projector stores each payout's moves, and no view works them out. This fills them in for earlier rows.

-- A projector takes this lock first, so no batch is half written while the rows are read.
LOCK tollgate_store.cursors;

-- A line for each move, with tabs between from_kind, from_owner, to_kind, to_owner, currency, amount and reason. No id
-- holds a control character. The owner is left empty for the player who was paid.
-- A generated column rewrites the table once, where an UPDATE would leave it twice the size.
ALTER TABLE tollgate_store.payouts ADD moves text NOT NULL GENERATED ALWAYS AS (
    CASE WHEN net > 0
         THEN E'system\tlabour\t' || coalesce(E'company\t' || company, E'player\t')
              || E'\t' || currency || E'\t' || trim_scale(net)::text || E'\tpayout'
         ELSE '' END
    || CASE WHEN net > 0 AND tax > 0 THEN E'\n' ELSE '' END
    || CASE WHEN tax > 0
            THEN E'system\tlabour\tsystem\ttax\t' || currency || E'\t' || trim_scale(tax)::text || E'\ttax'
            ELSE '' END
) STORED;
ALTER TABLE tollgate_store.payouts ALTER moves DROP EXPRESSION;

-- `flows` now sums every move of a system account, those of payouts too. Until the views are applied, the earlier
-- daily_flows would count payouts twice, so it is replaced in this transaction.
INSERT INTO tollgate_store.flows AS held (world, quarter, account, currency, sim, faucet, sink)
SELECT world, quarter, account, currency, sim, sum(faucet), sum(sink)
FROM tollgate_store.income
CROSS JOIN LATERAL (VALUES ('labour', net + tax, 0), ('tax', 0, tax)) AS side (account, faucet, sink)
WHERE faucet + sink > 0
GROUP BY 1, 2, 3, 4, 5
ON CONFLICT (world, quarter, account, currency, sim) DO UPDATE
SET faucet = held.faucet + excluded.faucet, sink = held.sink + excluded.sink;

CREATE OR REPLACE VIEW tollgate.daily_flows WITH (security_invoker) AS
SELECT world, (quarter AT TIME ZONE sql_zone)::date AS day, account, flows.currency, sim,
       trim_scale(sum(faucet)) AS faucet, trim_scale(sum(sink)) AS sink
FROM tollgate_store.flows
JOIN tollgate_store.worlds USING (world)
WHERE account <> 'opening' AND faucet + sink > 0
GROUP BY 1, 2, 3, 4, 5;
