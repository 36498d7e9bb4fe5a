ALTER TABLE tollgate_store.worlds ADD closed_at timestamptz;

CREATE OR REPLACE VIEW tollgate.worlds AS
SELECT world, partition, clock, zone, created_at, struck_at, day AS day_number, currency, rules_version, preset, closed_at
FROM tollgate_store.worlds;

-- Imported balances were earned elsewhere. They count in the supply, and are no faucet.
CREATE OR REPLACE VIEW tollgate.daily_flows AS
SELECT world, (quarter AT TIME ZONE sql_zone)::date AS day, account, flow.currency, sim,
       trim_scale(sum(faucet)) AS faucet, trim_scale(sum(sink)) AS sink
FROM (SELECT world, quarter, account, currency, sim, faucet, sink
      FROM tollgate_store.income
      CROSS JOIN LATERAL (VALUES ('labour', net + tax, 0), ('tax', 0, tax)) AS side (account, faucet, sink)
      UNION ALL
      SELECT * FROM tollgate_store.flows WHERE account <> 'opening') AS flow
JOIN tollgate_store.worlds USING (world)
WHERE faucet + sink > 0
GROUP BY 1, 2, 3, 4, 5;

CREATE OR REPLACE VIEW tollgate.money_supply AS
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

CREATE INDEX ON tollgate_store.inputs (world) WHERE type IN ('rules.scheduled', 'rules.unscheduled');

CREATE VIEW tollgate.scheduled_rules AS
SELECT world, id, (data ->> 'from')::timestamptz AS due_at, data ->> 'note' AS note, book.version,
       CASE WHEN book.version IS NOT NULL THEN 'published'
            WHEN closed_at IS NOT NULL
                 OR EXISTS (SELECT FROM tollgate_store.inputs AS later
                            WHERE (later.world, later.type) = (plan.world, 'rules.unscheduled')
                              AND later.position > plan.position) THEN 'cancelled'
            ELSE 'pending' END AS status
FROM tollgate_store.inputs AS plan
JOIN tollgate_store.worlds USING (world)
LEFT JOIN LATERAL (SELECT max(version) AS version FROM tollgate_store.rule_books
                   WHERE (rule_books.world, cause) = (plan.world, plan.id)) AS book ON true
WHERE type = 'rules.scheduled';
COMMENT ON VIEW tollgate.scheduled_rules IS 'Each book that was scheduled, and whether it is pending, published or cancelled.';

CREATE VIEW tollgate.player_states AS
SELECT world, player, coalesce(sim, false) AS sim, json_strip_nulls(json_build_object(
           'player', player, 'name', name, 'balance', coalesce(wallet.own, '0'), 'balances', wallet.others,
           'slots_bought', (SELECT count(*) FROM tollgate_store.holdings
                            WHERE (holdings.player, holdings.world, kind) = (players.player, players.world, 'slot')),
           'professions', job.slotted, 'xp', job.xp, 'masteries', job.masteries,
           'skills', (SELECT json_object_agg(skill, trim_scale(xp)::text ORDER BY skill) FROM tollgate_store.skills
                      WHERE (skills.player, skills.world) = (players.player, players.world)))) AS state
FROM tollgate_store.players
JOIN tollgate_store.worlds USING (world)
CROSS JOIN LATERAL (
    SELECT max(trim_scale(balance)::text) FILTER (WHERE balances.currency = worlds.currency) AS own,
           json_object_agg(balances.currency, trim_scale(balance)::text ORDER BY balances.currency)
               FILTER (WHERE balances.currency <> worlds.currency AND balance > 0) AS others
    FROM tollgate_store.balances WHERE (owner, balances.world, kind) = (players.player, players.world, 'player')
) AS wallet
CROSS JOIN LATERAL (
    SELECT json_agg(profession ORDER BY slotted_at) FILTER (WHERE slotted_at > 0) AS slotted,
           json_object_agg(profession, trim_scale(xp)::text ORDER BY profession) FILTER (WHERE xp > 0) AS xp,
           json_object_agg(profession, mastery ORDER BY profession) FILTER (WHERE mastery IS NOT NULL) AS masteries
    FROM tollgate_store.jobs WHERE (jobs.player, jobs.world) = (players.player, players.world)
) AS job;
COMMENT ON VIEW tollgate.player_states IS 'Each player''s standing, as a line that `tollgate import` takes.';

CALL tollgate_store.start_over();
CALL tollgate_store.protect();
