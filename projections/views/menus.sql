-- What a game needs to draw its menus. These agree with the state routes.

CREATE OR REPLACE VIEW tollgate.professions WITH (security_invoker) AS
SELECT world, name AS profession, place, (place - 1) / 14 + 1 AS page,
       coalesce(definition ->> 'name', name) AS name, definition ->> 'group' AS "group",
       (definition ->> 'earns_coins')::boolean AS earns_coins, definition
FROM tollgate_store.entries
WHERE section = 'professions';
COMMENT ON VIEW tollgate.professions IS 'The professions of each world''s current book, in menu order, 14 to a page.';

CREATE OR REPLACE VIEW tollgate.player_professions WITH (security_invoker) AS
SELECT job.world, job.player, job.profession, coalesce(job.slotted_at, 0) > 0 AS slotted,
       trim_scale(job.xp) AS xp, held.rank, next.rank AS next_rank, next.xp AS next_rank_xp,
       chosen.mastery,
       ARRAY(SELECT mastery FROM jsonb_object_keys(entry.definition -> 'masteries') AS mastery
             WHERE chosen.mastery IS NULL AND (next.place IS NULL OR next.place > gate.place)
             ORDER BY mastery COLLATE "C") AS masteries_on_offer,
       job.trait_points,
       trim_scale(least(1 + worlds.trait_step * (job.trait_points / worlds.trait_points), worlds.trait_max))
           AS trait_factor,
       (SELECT coalesce(jsonb_object_agg(key, CASE WHEN (value -> 'fed')::boolean IS NOT TRUE THEN 0
                                                   WHEN value #> '{actions,0}' IS NULL THEN job.trait_points
                                                   ELSE coalesce(own.points, 0) END), '{}')
        FROM jsonb_each(entry.definition -> 'traits')
        LEFT JOIN tollgate_store.traits AS own
            ON (own.player, own.world, own.profession, own.trait) = (job.player, job.world, job.profession, key)) AS traits,
       nullif(job.employer, '') AS employer,
       ARRAY(SELECT key FROM jsonb_each(entry.definition -> 'passives')
             LEFT JOIN tollgate_store.ranks AS needed
                 ON (needed.world, needed.rank) = (job.world, coalesce(value ->> 'rank', worlds.passive_rank))
             WHERE coalesce(next.place > needed.place, true)
             ORDER BY key COLLATE "C") AS passives
FROM tollgate_store.jobs AS job
JOIN tollgate_store.worlds USING (world)
LEFT JOIN tollgate_store.entries AS entry
    ON (entry.world, entry.section, entry.name) = (job.world, 'professions', job.profession)
LEFT JOIN tollgate_store.ranks AS gate ON (gate.world, gate.rank) = (job.world, worlds.mastery_rank)
-- A player who has reached no rank stands on the lowest.
LEFT JOIN tollgate_store.ranks AS held
    ON held.world = job.world AND coalesce(held.rank = job.rank, held.place = 1)
-- A rank that the book has dropped gives way only to one that pays as much.
LEFT JOIN LATERAL (SELECT * FROM tollgate_store.ranks AS above
                   WHERE above.world = job.world AND above.place IS NOT NULL
                     AND coalesce(above.place > held.place, above.factor >= held.factor)
                   ORDER BY above.place LIMIT 1) AS next ON true
LEFT JOIN LATERAL (SELECT job.mastery WHERE entry.definition -> 'masteries' ? job.mastery) AS chosen ON true;
COMMENT ON VIEW tollgate.player_professions IS
    'Each player''s standing in each profession that they have taken up or been granted XP in, slotted or not.';

CREATE OR REPLACE VIEW tollgate.player_slots WITH (security_invoker) AS
SELECT players.world, players.player, slot.*
FROM tollgate_store.players
JOIN tollgate_store.worlds USING (world)
CROSS JOIN LATERAL (
    SELECT ARRAY(SELECT profession FROM tollgate_store.jobs
                 WHERE (jobs.player, jobs.world) = (players.player, players.world) AND slotted_at > 0
                 ORDER BY slotted_at) AS filled,
           ARRAY(SELECT name FROM tollgate_store.holdings
                 WHERE (holdings.player, holdings.world, kind) = (players.player, players.world, 'slot')) AS bought
) AS own
CROSS JOIN LATERAL (SELECT greatest(worlds.free_slots + cardinality(bought), cardinality(filled)) AS count) AS open
CROSS JOIN LATERAL (
    SELECT slot, filled[slot] AS profession, false AS locked, NULL AS item, NULL::numeric AS price
    FROM generate_series(1, open.count) AS slot
    UNION ALL
    SELECT (open.count + row_number() OVER (ORDER BY place))::integer, NULL, true, name,
           coalesce((SELECT min((segment.definition #>> ARRAY['prices', entries.name])::numeric)
                     FROM tollgate_store.entries AS segment
                     WHERE (segment.world, segment.section) = (players.world, 'segments')
                       AND segment.name IN (SELECT own.segment FROM tollgate.player_segments AS own
                                            WHERE (own.player, own.world) = (players.player, players.world))),
                    (definition ->> 'price')::numeric)
    FROM tollgate_store.entries
    WHERE (entries.world, section) = (players.world, 'shop') AND definition ->> 'effect' = 'slot' AND name <> ALL (bought)
) AS slot;
COMMENT ON VIEW tollgate.player_slots IS 'Each player''s slots, then a locked one for each slot item still for sale.';

CREATE OR REPLACE VIEW tollgate.player_timers WITH (security_invoker) AS
SELECT world, player, holdings.name AS effect, level, until
FROM tollgate_store.holdings
JOIN tollgate_store.players USING (world, player)
JOIN tollgate_store.worlds USING (world)
WHERE kind = 'timer' AND until > tollgate_store.as_of(clock, struck_at, greatest(last_seen, revoked_at), arrived_at);
COMMENT ON VIEW tollgate.player_timers IS
    'Timed items still running at the later of the player''s last event and the world''s clock.';

CREATE OR REPLACE VIEW tollgate.player_cooldowns WITH (security_invoker) AS
SELECT world, player, profession, holdings.name AS ability, until AS ready_at
FROM tollgate_store.holdings
JOIN tollgate_store.players USING (world, player)
JOIN tollgate_store.worlds USING (world)
WHERE kind = 'cooldown' AND until > tollgate_store.as_of(clock, struck_at, greatest(last_seen, revoked_at), arrived_at);
COMMENT ON VIEW tollgate.player_cooldowns IS
    'Abilities not yet ready at the later of the player''s last event and the world''s clock.';
