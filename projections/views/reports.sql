-- Reports. Each has `sim`, so that simulated players can be left out.

CREATE OR REPLACE VIEW tollgate.income_by_hour WITH (security_invoker) AS
SELECT world, date_trunc('hour', quarter AT TIME ZONE sql_zone) AS local_hour, profession, income.currency, sim,
       sum(actions)::bigint AS actions, trim_scale(sum(net + tax)) AS gross, trim_scale(sum(tax)) AS tax,
       trim_scale(sum(net)) AS net, trim_scale(sum(xp)) AS xp
FROM tollgate_store.income
JOIN tollgate_store.worlds USING (world)
GROUP BY 1, 2, 3, 4, 5;
COMMENT ON VIEW tollgate.income_by_hour IS 'Payouts by profession and by hour of the world''s own time zone, before any reversal.';

CREATE OR REPLACE VIEW tollgate.damper_costs WITH (security_invoker) AS
SELECT world, (quarter AT TIME ZONE sql_zone)::date AS day, damper, income.currency, sim, trim_scale(sum(cost)) AS cost
FROM tollgate_store.income
JOIN tollgate_store.worlds USING (world)
CROSS JOIN LATERAL (VALUES ('pattern', pattern), ('diminishing', diminishing), ('hoarding', hoarding), ('caps', cut))
    AS each (damper, cost)
GROUP BY 1, 2, 3, 4, 5;
COMMENT ON VIEW tollgate.damper_costs IS
    'How much more would have been paid with that one damper off and every other factor the same, before any earning cap.';

CREATE OR REPLACE VIEW tollgate.gate_savings WITH (security_invoker) AS
SELECT world, (quarter AT TIME ZONE sql_zone)::date AS day, reason, gated.currency, sim,
       sum(actions)::bigint AS actions, trim_scale(sum(base)) AS base
FROM tollgate_store.gated
JOIN tollgate_store.worlds USING (world)
GROUP BY 1, 2, 3, 4, 5;
COMMENT ON VIEW tollgate.gate_savings IS
    'Actions skipped as afk, placed_block or already_explored, and their base pay. No step was run for them.';

-- Imported balances were earned elsewhere. They count in the supply, and are no faucet.
CREATE OR REPLACE VIEW tollgate.daily_flows WITH (security_invoker) AS
SELECT world, (quarter AT TIME ZONE sql_zone)::date AS day, account, flows.currency, sim,
       trim_scale(sum(faucet)) AS faucet, trim_scale(sum(sink)) AS sink
FROM tollgate_store.flows
JOIN tollgate_store.worlds USING (world)
WHERE account <> 'opening' AND faucet + sink > 0
GROUP BY 1, 2, 3, 4, 5;
COMMENT ON VIEW tollgate.daily_flows IS 'What came out of each system account (faucet) and went into it (sink), by local date.';

CREATE OR REPLACE VIEW tollgate.money_supply WITH (security_invoker) AS
SELECT world, day, currency, sim, trim_scale(sum(faucet)) AS faucets, trim_scale(sum(sink)) AS sinks,
       trim_scale(sum(sum(opening + faucet - sink)) OVER (PARTITION BY world, currency, sim ORDER BY day)) AS supply,
       trim_scale(sum(opening)) AS opening
FROM (SELECT world, day, currency, sim, faucet, sink, 0 AS opening FROM tollgate.daily_flows
      UNION ALL
      SELECT world, (quarter AT TIME ZONE sql_zone)::date, flows.currency, sim, 0, 0, faucet - sink
      FROM tollgate_store.flows JOIN tollgate_store.worlds USING (world)
      WHERE account = 'opening') AS flow
GROUP BY 1, 2, 3, 4;
COMMENT ON VIEW tollgate.money_supply IS
    'Opening balances and faucets, less sinks, up to the end of each day on which money moved. Coins count where they entered, sim or not.';

CREATE OR REPLACE VIEW tollgate.wealth_distribution WITH (security_invoker) AS
SELECT world, currency, sim, decile, count(*) AS players, min(balance) AS least, max(balance) AS most,
       trim_scale(sum(balance)) AS total,
       round(sum(balance) / nullif(sum(sum(balance)) OVER (PARTITION BY world, currency, sim), 0), 6) AS share
FROM (SELECT wallet.world, currency, sim, balance,
             ntile(10) OVER (PARTITION BY wallet.world, currency, sim ORDER BY balance) AS decile
      FROM tollgate.balances AS wallet
      JOIN tollgate.players ON (players.world, players.player) = (wallet.world, wallet.owner)
      WHERE kind = 'player') AS ranked
GROUP BY 1, 2, 3, 4;
COMMENT ON VIEW tollgate.wealth_distribution IS 'Wallets in tenths, the poorest first. Sims are ranked among themselves.';

CREATE OR REPLACE VIEW tollgate.suspected_farmers WITH (security_invoker) AS
SELECT world, player, name, coalesce(sim, false) AS sim, actions, afk, placed, same_block,
       round((afk + placed + same_block)::numeric / actions, 6) AS share, acted_at AS last_at
FROM tollgate_store.players
WHERE actions >= 50 AND (afk + placed + same_block) * 2 >= actions;
COMMENT ON VIEW tollgate.suspected_farmers IS
    'Players with 50 or more actions, of which half or more were idle, on a placed block, or on a block that had just paid.';

CREATE OR REPLACE VIEW tollgate.statements WITH (security_invoker) AS
SELECT world, owner AS player, sim, currency, at, cause, reason, amount,
       trim_scale(sum(amount) OVER (PARTITION BY world, owner, sim, currency ORDER BY position)) AS balance,
       position, received_at
FROM tollgate.ledger
JOIN (SELECT world, player AS owner, sim FROM tollgate.players) AS players USING (world, owner)
WHERE kind = 'player';
COMMENT ON VIEW tollgate.statements IS 'Each change to each wallet, with the balance that it left.';
