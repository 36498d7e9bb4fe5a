-- Health, sleep points, worship, running and dodging. These follow services/progression/src/sheet.rs.

CREATE OR REPLACE FUNCTION tollgate_store.first_level(in_world text, of_skill text) RETURNS integer
LANGUAGE sql STABLE STRICT PARALLEL SAFE
RETURN coalesce((SELECT (definition #>> '{levels,first}')::integer FROM tollgate_store.entries
                 WHERE (world, section, name) = (in_world, 'skills', of_skill)),
                (SELECT first_level FROM tollgate_store.worlds WHERE world = in_world));

-- The applied level.
CREATE OR REPLACE FUNCTION tollgate_store.level(in_world text, of_player text, of_skill text) RETURNS integer
LANGUAGE sql STABLE STRICT PARALLEL SAFE
RETURN greatest((SELECT level FROM tollgate_store.skills WHERE (player, world, skill) = (of_player, in_world, of_skill)),
                tollgate_store.first_level(in_world, of_skill));

CREATE OR REPLACE FUNCTION tollgate_store.levels_gained(in_world text, of_player text, of_skill text) RETURNS bigint
LANGUAGE sql STABLE STRICT PARALLEL SAFE
RETURN tollgate_store.level(in_world, of_player, of_skill) - tollgate_store.first_level(in_world, of_skill);

CREATE OR REPLACE VIEW tollgate.player_gauges WITH (security_invoker) AS
SELECT world, player, rested.energy, rested.max_energy,
       CASE WHEN max_health IS NOT NULL THEN least(coalesce(woke.health, players.health), max_health) END AS health, max_health,
       rested.sleep_points, worlds.sleep_points + earned.sleep_points AS max_sleep_points,
       CASE WHEN worship IS NOT NULL THEN least(coalesce(worship_points, (worship ->> 'points')::bigint), max_worship_points)
       END AS worship_points, max_worship_points,
       CASE WHEN run IS NOT NULL THEN
           least(run_steps + div(greatest(floor(extract(epoch FROM as_of - ran_at)), 0) * (run ->> 'regained_per_min')::bigint, 60),
                 max_run_steps)::bigint
       END AS run_steps, max_run_steps,
       CASE WHEN dodge IS NOT NULL THEN
           (SELECT count(*) FROM jsonb_array_elements_text(dodge -> 'slots_from') AS needed
            WHERE needed::bigint <= tollgate_store.level(world, player, dodge ->> 'skill'))
       END AS dodge_slots,
       CASE WHEN dodge IS NOT NULL THEN
           coalesce((SELECT greatest((data ->> 'armed')::bigint
                                     - (SELECT count(*) FROM tollgate_store.events AS dodged
                                        WHERE (dodged.player, dodged.world, dodged.type) = (armed.player, armed.world, 'attack.dodged')
                                          AND dodged.position > armed.position), 0)
                     FROM tollgate_store.events AS armed
                     WHERE (armed.player, armed.world, type) = (players.player, players.world, 'dodge.armed')
                     ORDER BY position DESC LIMIT 1), 0)
       END AS dodges_armed,
       CASE WHEN dodge IS NOT NULL THEN
           ARRAY(SELECT max((data ->> 'ready_at')::timestamptz) FROM tollgate_store.events
                 WHERE (player, world, type) = (players.player, players.world, 'dodge.armed')
                   AND at <= as_of AND as_of < (data ->> 'ready_at')::timestamptz
                 GROUP BY data -> 'slot' ORDER BY data -> 'slot')
       END AS dodges_ready_at,
       (SELECT jsonb_object_agg(style, tollgate_store.level(world, player, style) / (combat ->> 'levels_per_damage')::bigint
                                       + earned.damage)
        FROM jsonb_object_keys(combat -> 'styles') AS style) AS damage_bonus
FROM tollgate_store.players
JOIN tollgate_store.worlds USING (world)
JOIN tollgate.player_energy AS rested USING (world, player)
CROSS JOIN LATERAL (
    SELECT tollgate_store.mechanic(worlds.world, 'health') AS vigour, tollgate_store.mechanic(worlds.world, 'worship') AS worship,
           tollgate_store.mechanic(worlds.world, 'run') AS run, tollgate_store.mechanic(worlds.world, 'dodge') AS dodge,
           tollgate_store.mechanic(worlds.world, 'combat') AS combat, tollgate_store.mechanic(worlds.world, 'perks') AS perks
    -- So that each is looked up once for a world.
    OFFSET 0
) AS preset
CROSS JOIN LATERAL (SELECT coalesce(sum(own.sleep_points), 0)::bigint AS sleep_points, coalesce(sum(damage), 0)::bigint AS damage
                    FROM tollgate.player_achievements AS own
                    WHERE (own.player, own.world) = (players.player, players.world)) AS earned
LEFT JOIN LATERAL (SELECT health FROM tollgate_store.nights
                   WHERE (player, world) = (players.player, players.world) AND position > coalesce(health_as_of, 0)
                     AND health IS NOT NULL
                   ORDER BY position DESC LIMIT 1) AS woke ON true
CROSS JOIN LATERAL (
    SELECT tollgate_store.as_of(clock, struck_at, greatest(last_seen, revoked_at), arrived_at) AS as_of,
           (SELECT (vigour -> 'by_level' ->> least(gained, listed)::integer)::bigint
                       + greatest(gained - listed, 0) * (vigour ->> 'per_level')::bigint
            FROM tollgate_store.levels_gained(world, player, vigour ->> 'skill') AS gained,
                 LATERAL (SELECT jsonb_array_length(vigour -> 'by_level') - 1 AS listed) AS last)
           + (SELECT coalesce(sum(tollgate_store.levels_gained(world, player, key) * value::bigint), 0)::bigint
              FROM jsonb_each_text(vigour -> 'plus'))
           + (SELECT coalesce(sum((perks #>> ARRAY[perk, 'modifiers', 'max_health'])::bigint), 0)::bigint
              FROM tollgate.player_perks AS held WHERE (held.player, held.world) = (players.player, players.world)) AS max_health,
           (worship ->> 'points')::bigint
               + tollgate_store.levels_gained(world, player, worship ->> 'skill') * (worship ->> 'per_level')::bigint AS max_worship_points,
           (run ->> 'steps')::bigint + coalesce((run ->> 'steps_per_level')::bigint, 0) * greatest(
               least(tollgate_store.level(world, player, run ->> 'skill'), (run ->> 'free_from')::bigint - 1)
                   - tollgate_store.first_level(world, run ->> 'skill'), 0) AS max_run_steps
    -- So that each is worked out once.
    OFFSET 0
) AS own;
COMMENT ON VIEW tollgate.player_gauges IS
    'Each player''s gauges and the most that each can hold, as the state route gives them. Null where the preset has no such thing.';

CREATE OR REPLACE VIEW tollgate.worship_uses WITH (security_invoker) AS
SELECT world, player, at, data ->> 'ability' AS ability, (data #>> '{gauges,worship_points}')::bigint AS points_left,
       cause, id, position, received_at
FROM tollgate_store.events
WHERE type = 'worship.answered';
COMMENT ON VIEW tollgate.worship_uses IS 'Each use of a worship ability.';
