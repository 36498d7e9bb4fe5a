-- Events of every type, and the standings that a new season imports.

CREATE OR REPLACE VIEW tollgate.events WITH (security_invoker) AS
SELECT world, player, coalesce(sim, false) AS sim, at, type, data, cause, server, meta, id, position, received_at
FROM (SELECT world, player, at, type, tollgate_store.in_words(type, data) AS data,
             cause, server, coalesce(meta, tollgate_store.shared_meta(world, 'events', meta_at)) AS meta,
             id, position, received_at
      FROM tollgate_store.events
      UNION ALL
      SELECT world, player, at, 'skills.imported', skills::jsonb, cause, server, meta, skills_id, skills_position, received_at
      FROM tollgate_store.imports WHERE skills IS NOT NULL
      UNION ALL
      SELECT world, player, at, 'jobs.imported', jobs::jsonb, cause, server, meta, jobs_id, jobs_position, received_at
      FROM tollgate_store.imports WHERE jobs IS NOT NULL
      UNION ALL
      SELECT world, player, at, 'payout.issued',
             jsonb_build_object('action', action, 'profession', profession, 'gross', gross::text, 'tax', tax::text,
                                'net', net::text, 'xp', xp::text, 'company', company, 'currency', currency)
                 || jsonb_strip_nulls(jsonb_build_object('count', count, 'bonuses', string_to_array(bonuses, E'\t'))),
             cause, server, meta, id, position, received_at
      FROM tollgate_store.payouts
      UNION ALL
      SELECT world, player, at, 'player.' || outcome,
             jsonb_build_object('day', day_number, 'bedtime', bedtime, 'energy', energy::text, 'fine', fine::text),
             cause, NULL, NULL, id, position, received_at
      FROM tollgate.player_nights) AS derived
LEFT JOIN tollgate_store.players USING (world, player);
COMMENT ON VIEW tollgate.events IS
    'Payout''s and progression''s events, with the meta of the input behind each. An action''s effort, and its small steps towards goals and traits, have no row.';

CREATE OR REPLACE VIEW tollgate.inputs WITH (security_invoker) AS
SELECT world, player, coalesce(sim, false) AS sim, at, type, data, id, server, key, meta, position, received_at
FROM tollgate_store.inputs
LEFT JOIN tollgate_store.players USING (world, player);
COMMENT ON VIEW tollgate.inputs IS
    'Every input except action.performed: requests from games, and clock events. data is null where it holds a rule book: see rule_books.';

CREATE OR REPLACE VIEW tollgate.all_events WITH (security_invoker) AS
SELECT world, 'input' AS source, player, sim, at, type, data,
       CASE type WHEN 'follow_up.arrived' THEN data ->> 'cause' ELSE id END AS cause, server, meta, id, position, received_at
FROM tollgate.inputs
UNION ALL
SELECT world, 'player', player, sim, at, type, data, cause, server, meta, id::text, position, received_at
FROM tollgate.events
UNION ALL
SELECT world, 'town', player, coalesce(sim, false), at, type, tollgate_store.in_words(type, data),
       cause, server, coalesce(meta, tollgate_store.shared_meta(world, 'town_events', meta_at)), id::text, position, received_at
FROM tollgate_store.town_events
LEFT JOIN tollgate_store.players USING (world, player);
COMMENT ON VIEW tollgate.all_events IS
    'inputs, events and the towns'' events together, each with its meta. position rises within each source.';

CREATE OR REPLACE VIEW tollgate.player_states WITH (security_invoker) AS
SELECT world, player, sim,
       -- Instances are added as text, because json_strip_nulls would also strip the nulls in their properties.
       coalesce((left(standing::text, -1) || ',"instances":' || uniques.instances || '}')::json, standing) AS state
FROM tollgate.wallets
JOIN tollgate_store.worlds USING (world, currency)
CROSS JOIN LATERAL (
    SELECT json_object_agg(currency, worth::text ORDER BY currency) AS balances
    FROM (SELECT currency, trim_scale(sum(balance + owed - debt)) AS worth FROM tollgate_store.balances
          WHERE (owner, world) = (wallets.player, wallets.world) AND kind IN ('player', 'escrow')
            AND currency <> wallets.currency
          GROUP BY 1) AS held
    WHERE worth <> 0
) AS other
CROSS JOIN LATERAL (
    SELECT json_agg(profession ORDER BY slotted_at) FILTER (WHERE slotted_at > 0) AS slotted,
           json_object_agg(profession, trim_scale(xp)::text ORDER BY profession) FILTER (WHERE xp > 0) AS xp,
           json_object_agg(profession, mastery ORDER BY profession) FILTER (WHERE mastery <> '') AS masteries
    FROM tollgate_store.jobs WHERE (jobs.player, jobs.world) = (wallets.player, wallets.world)
) AS job
CROSS JOIN LATERAL (
    SELECT jsonb_object_agg(instance, jsonb_build_object('item', item, 'properties', properties))::text AS instances,
           array_agg(item) AS items
    FROM tollgate_store.instances AS held
    WHERE (owner, held.world) = (wallets.player, wallets.world) AND kind IN ('player', 'escrow')
      AND (SELECT definition @> '{"unique": true}' FROM tollgate_store.entries
           WHERE (entries.world, section, entries.name) = (held.world, 'items', item))
) AS uniques
CROSS JOIN LATERAL (
    SELECT json_object_agg(item, count ORDER BY item) FILTER (WHERE count > 0) AS items,
           json_object_agg(item, -count ORDER BY item) FILTER (WHERE count < 0) AS debts
    FROM (SELECT item, sum(count) - coalesce(cardinality(array_positions(uniques.items, item)), 0)
                       - (SELECT coalesce(sum((data ->> 'count')::bigint), 0) FROM tollgate_store.deals AS waiting
                          WHERE (waiting.world, waiting.kind, waiting.player, waiting.item)
                              = (wallets.world, 'delivery', wallets.player, held.item)) AS count
          FROM tollgate_store.inventories AS held
          WHERE held.world = wallets.world AND owner = ANY (ARRAY[wallets.player, 'debt:' || wallets.player])
            AND kind = ANY (CASE owner WHEN wallets.player THEN '{player,escrow}'::text[] ELSE '{system}' END)
            AND (SELECT held.kind = 'system' OR NOT definition @> '{"held_by": "game"}' FROM tollgate_store.entries
                 WHERE (entries.world, section, entries.name) = (held.world, 'items', item))
          GROUP BY 1) AS stacks
) AS stacks
CROSS JOIN LATERAL (
    SELECT json_strip_nulls(json_build_object(
        'player', player, 'name', name, 'balance', trim_scale(balance + owed + escrow - debt)::text, 'balances', other.balances,
        'slots_bought', (SELECT count(*) FROM tollgate_store.holdings
                         WHERE (holdings.player, holdings.world, kind) = (wallets.player, wallets.world, 'slot')),
        'professions', job.slotted, 'xp', job.xp, 'masteries', job.masteries,
        'skills', (SELECT json_object_agg(skill, trim_scale(xp)::text ORDER BY skill) FROM tollgate_store.skills
                   WHERE (skills.player, skills.world) = (wallets.player, wallets.world)),
        'items', stacks.items, 'item_debts', stacks.debts)) AS standing
    -- So that it is worked out once.
    OFFSET 0
) AS own
WHERE NOT shared OR balance + owed - debt <> 0 OR other.balances IS NOT NULL
   OR EXISTS (SELECT FROM tollgate_store.players WHERE (players.player, players.world) = (wallets.player, wallets.world));
COMMENT ON VIEW tollgate.player_states IS
    'Each player''s standing and each shared wallet''s money, as a line that `tollgate import` takes. It includes wages owed and escrow, less debt.';
