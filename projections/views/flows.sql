-- Where money comes from and goes. Every report of faucets, sinks or supply reads the view `money_flows`.

-- Imports, debts, and what passes between sims and people all change a supply, and are neither faucet nor sink.
CREATE OR REPLACE VIEW tollgate.money_flows WITH (security_invoker) AS
SELECT world, quarter, CASE WHEN NOT apart THEN account END AS account, currency, sim,
       trim_scale(CASE WHEN apart THEN 0 ELSE faucet END) AS faucet,
       trim_scale(CASE WHEN apart THEN 0 ELSE sink END) AS sink,
       trim_scale(CASE WHEN apart THEN 0 ELSE clawed_back END) AS clawed_back,
       trim_scale(CASE WHEN apart THEN 0 ELSE refunded END) AS refunded,
       CASE account WHEN 'opening' THEN change ELSE 0 END AS opening,
       CASE account WHEN 'debt' THEN change ELSE 0 END AS debt,
       CASE account WHEN 'transfers' THEN change ELSE 0 END AS transfers,
       change
FROM tollgate_store.flows
CROSS JOIN LATERAL (SELECT account IN ('opening', 'debt', 'transfers') AS apart, trim_scale(faucet - sink) AS change) AS own
WHERE (faucet, sink, clawed_back, refunded) <> (0, 0, 0, 0);
COMMENT ON VIEW tollgate.money_flows IS
    'Each change to the supply, by quarter hour. change is faucet - sink + opening + debt + transfers. Only faucets and sinks have an account.';

CREATE OR REPLACE VIEW tollgate.daily_flows WITH (security_invoker) AS
SELECT world, (quarter AT TIME ZONE sql_zone)::date AS day, account, flow.currency, sim,
       trim_scale(sum(faucet)) AS faucet, trim_scale(sum(sink)) AS sink,
       trim_scale(sum(clawed_back)) AS clawed_back, trim_scale(sum(refunded)) AS refunded
FROM tollgate.money_flows AS flow
JOIN tollgate_store.worlds USING (world)
WHERE account IS NOT NULL
GROUP BY 1, 2, 3, 4, 5;
COMMENT ON VIEW tollgate.daily_flows IS
    'What each system account paid out less what was clawed back (faucet), and took in less what was refunded (sink), by local date.';

CREATE OR REPLACE VIEW tollgate.money_supply WITH (security_invoker) AS
SELECT world, day, currency, sim, trim_scale(sum(faucet)) AS faucets, trim_scale(sum(sink)) AS sinks,
       trim_scale(sum(sum(change)) OVER so_far) AS supply, trim_scale(sum(opening)) AS opening,
       trim_scale(sum(transfers)) AS transfers, trim_scale(sum(sum(debt)) OVER so_far) AS debt
FROM (SELECT flow.*, (quarter AT TIME ZONE sql_zone)::date AS day
      FROM tollgate.money_flows AS flow JOIN tollgate_store.worlds USING (world)) AS flow
GROUP BY 1, 2, 3, 4
WINDOW so_far AS (PARTITION BY world, currency, sim ORDER BY day);
COMMENT ON VIEW tollgate.money_supply IS
    'What people or sims hold, have in escrow or are owed in wages (supply), and what they owe (debt), at the end of each day on which money moved.';
