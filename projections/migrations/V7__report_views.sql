-- Reports. Each has `sim`, so that simulated players can be left out.

CREATE TABLE tollgate_store.income (
    world       text COLLATE "C",
    quarter     timestamptz,
    profession  text COLLATE "C",
    currency    text COLLATE "C",
    sim         boolean,
    actions     bigint NOT NULL,
    net         numeric NOT NULL,
    tax         numeric NOT NULL,
    xp          numeric NOT NULL,
    cut         numeric NOT NULL,
    -- What each damper withheld.
    pattern     numeric NOT NULL,
    diminishing numeric NOT NULL,
    hoarding    numeric NOT NULL,
    PRIMARY KEY (world, quarter, profession, currency, sim)
) WITH (fillfactor = 70);

CREATE TABLE tollgate_store.progress (
    partition    integer PRIMARY KEY,
    received_at  timestamptz NOT NULL,
    projected_at timestamptz NOT NULL
);

CREATE VIEW tollgate.income_by_hour AS
SELECT world, date_trunc('hour', quarter AT TIME ZONE sql_zone) AS local_hour, profession, income.currency, sim,
       sum(actions)::bigint AS actions, trim_scale(sum(net + tax)) AS gross, trim_scale(sum(tax)) AS tax,
       trim_scale(sum(net)) AS net, trim_scale(sum(xp)) AS xp
FROM tollgate_store.income
JOIN tollgate_store.worlds USING (world)
GROUP BY 1, 2, 3, 4, 5;
COMMENT ON VIEW tollgate.income_by_hour IS 'Payouts by profession and by hour of the world''s own time zone, before any reversal.';

CREATE VIEW tollgate.damper_costs AS
SELECT world, (quarter AT TIME ZONE sql_zone)::date AS day, damper, income.currency, sim, trim_scale(sum(cost)) AS cost
FROM tollgate_store.income
JOIN tollgate_store.worlds USING (world)
CROSS JOIN LATERAL (VALUES ('pattern', pattern), ('diminishing', diminishing), ('hoarding', hoarding), ('caps', cut))
    AS each (damper, cost)
GROUP BY 1, 2, 3, 4, 5;
COMMENT ON VIEW tollgate.damper_costs IS
    'How much more would have been paid with that one damper off and all else the same. The clamp is not reckoned.';

CREATE VIEW tollgate.daily_flows AS
SELECT world, (at AT TIME ZONE sql_zone)::date AS day, account, flow.currency, sim,
       trim_scale(sum(faucet)) AS faucet, trim_scale(sum(sink)) AS sink
FROM (SELECT world, quarter AS at, account, currency, sim, faucet, sink
      FROM tollgate_store.income
      CROSS JOIN LATERAL (VALUES ('labour', net + tax, 0), ('tax', 0, tax)) AS side (account, faucet, sink)
      UNION ALL
      SELECT moves.world, at, side.owner, currency, coalesce(players.sim, false), faucet, sink
      FROM tollgate_store.moves
      CROSS JOIN LATERAL (VALUES (from_kind, from_owner, to_kind, to_owner, amount, 0),
                                 (to_kind, to_owner, from_kind, from_owner, 0, amount))
          AS side (kind, owner, other_kind, other, faucet, sink)
      LEFT JOIN tollgate_store.players
          ON other_kind = 'player' AND (players.player, players.world) = (side.other, moves.world)
      WHERE side.kind = 'system') AS flow
JOIN tollgate_store.worlds USING (world)
WHERE faucet + sink > 0
GROUP BY 1, 2, 3, 4, 5;
COMMENT ON VIEW tollgate.daily_flows IS 'What came out of each system account (faucet) and went into it (sink), by local date.';

CREATE VIEW tollgate.money_supply AS
SELECT world, day, currency, sim, trim_scale(sum(faucet)) AS faucets, trim_scale(sum(sink)) AS sinks,
       trim_scale(sum(sum(faucet - sink)) OVER (PARTITION BY world, currency, sim ORDER BY day)) AS supply
FROM tollgate.daily_flows
GROUP BY 1, 2, 3, 4;
COMMENT ON VIEW tollgate.money_supply IS
    'Faucets less sinks up to the end of each day on which money moved. Coins count where they entered, sim or not.';

CREATE VIEW tollgate.wealth_distribution AS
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

CREATE VIEW tollgate.suspected_farmers AS
SELECT world, player, name, sim, count(*) AS actions, count(*) FILTER (WHERE sign = 'afk') AS afk,
       count(*) FILTER (WHERE sign = 'placed_block') AS placed, count(*) FILTER (WHERE sign = 'pattern') AS same_block,
       round(avg((sign IS NOT NULL)::integer), 6) AS share, max(at) AS last_at
FROM (SELECT world, player, at, CASE WHEN factors NOT LIKE '{1,%' THEN 'pattern' END AS sign FROM tollgate_store.payouts
      UNION ALL
      SELECT world, player, at, reason FROM tollgate.skipped_actions WHERE reason IN ('afk', 'placed_block')) AS work
JOIN tollgate.players USING (world, player)
GROUP BY 1, 2, 3, 4
HAVING count(*) >= 50 AND count(sign) * 2 >= count(*);
COMMENT ON VIEW tollgate.suspected_farmers IS
    'Players with 50 or more actions, of which half or more were idle, on a placed block, or on a block that had just paid.';

CREATE VIEW tollgate.statements AS
SELECT world, owner AS player, sim, currency, at, cause, reason, amount,
       trim_scale(sum(amount) OVER (PARTITION BY world, owner, sim, currency ORDER BY position)) AS balance,
       position, received_at
FROM tollgate.ledger
JOIN (SELECT world, player AS owner, sim FROM tollgate.players) AS players USING (world, owner)
WHERE kind = 'player';
COMMENT ON VIEW tollgate.statements IS 'Each change to each wallet, with the balance that it left.';

CREATE VIEW tollgate.events AS
SELECT world, player, coalesce(sim, false) AS sim, at, type, data, cause, server, meta, id, position, received_at
FROM (SELECT world, player, at, type, data, cause, server, meta, id, position, received_at FROM tollgate_store.events
      UNION ALL
      SELECT world, player, at, 'payout.issued',
             jsonb_build_object('action', action, 'profession', profession, 'gross', gross::text, 'tax', tax::text,
                                'net', net::text, 'xp', xp::text, 'company', company, 'currency', currency),
             cause, server, meta, id, position, received_at
      FROM tollgate_store.payouts
      UNION ALL
      SELECT world, player, at, 'player.' || outcome,
             jsonb_build_object('day', day_number, 'bedtime', bedtime, 'energy', energy::text, 'fine', fine::text),
             cause, NULL, NULL, id, position, received_at
      FROM tollgate.player_nights) AS derived
LEFT JOIN tollgate_store.players USING (world, player);
COMMENT ON VIEW tollgate.events IS
    'Payout''s and progression''s events, with the meta of the input behind each. An action''s effort has no row.';

CREATE VIEW tollgate.projection_lag AS
SELECT world, received_at, projected_at, round(extract(epoch FROM projected_at - received_at), 6) AS lag_s
FROM tollgate_store.progress
JOIN tollgate_store.worlds USING (partition);
COMMENT ON VIEW tollgate.projection_lag IS
    'When the newest input in SQL for the world''s partition was received, and how long it took to get here.';
