-- Skills, perks, achievements, energy and nights.

CREATE OR REPLACE VIEW tollgate.level_ups WITH (security_invoker) AS
SELECT world, player, at, data ->> 'skill' AS skill, (data ->> 'level')::integer AS level, cause, id, position, received_at
FROM tollgate_store.events
WHERE type = 'level.reached';
COMMENT ON VIEW tollgate.level_ups IS 'Each skill level, when it was applied.';

CREATE OR REPLACE VIEW tollgate.player_perks WITH (security_invoker) AS
SELECT world, player, at, data ->> 'perk' AS perk, data ->> 'skill' AS skill, cause, id, position, received_at
FROM tollgate_store.events AS gained
WHERE type = 'perk.gained'
  AND NOT EXISTS (SELECT FROM tollgate_store.events AS lost
                  WHERE (lost.player, lost.world, lost.type) = (gained.player, gained.world, 'perk.lost')
                    AND lost.data ->> 'perk' = gained.data ->> 'perk' AND lost.position > gained.position);
COMMENT ON VIEW tollgate.player_perks IS 'Each perk that a player has taken, and has not lost to a reversal.';

CREATE OR REPLACE VIEW tollgate.player_achievements WITH (security_invoker) AS
SELECT world, player, at, data ->> 'achievement' AS achievement,
       tollgate_store.mechanic(world, 'achievements') #>> ARRAY[data ->> 'achievement', 'name'] AS name,
       (data ->> 'sleep_points')::bigint AS sleep_points, (data ->> 'damage')::bigint AS damage,
       cause, id, position, received_at
FROM tollgate_store.events AS earned
WHERE type = 'achievement.earned'
  AND NOT EXISTS (SELECT FROM tollgate_store.events AS lost
                  WHERE (lost.player, lost.world, lost.type) = (earned.player, earned.world, 'achievement.lost')
                    AND lost.position > earned.position AND lost.data -> 'achievement' = earned.data -> 'achievement');
COMMENT ON VIEW tollgate.player_achievements IS 'Each achievement that a player has earned and has not lost to a reversal, and what it adds.';

CREATE OR REPLACE VIEW tollgate.player_skills WITH (security_invoker) AS
SELECT players.world, players.player, entry.name AS skill, applied.level, coalesce(trim_scale(held.xp), 0) AS xp,
       nullif(earned.level, applied.level) AS pending_level, curve.xp[earned.level - curve.first + 1] AS next_level_xp
FROM tollgate_store.players
JOIN tollgate_store.worlds USING (world)
JOIN tollgate_store.entries AS entry ON (entry.world, entry.section) = (players.world, 'skills')
LEFT JOIN tollgate_store.skills AS held
    ON (held.player, held.world, held.skill) = (players.player, players.world, entry.name)
CROSS JOIN LATERAL (SELECT coalesce((definition #>> '{levels,first}')::integer, first_level) AS first,
                           coalesce(translate(definition #>> '{levels,xp}', '[]', '{}')::numeric[], level_xp) AS xp
                    -- So that it is read once for a skill.
                    OFFSET 0) AS curve
CROSS JOIN LATERAL (SELECT greatest(held.level, curve.first) AS level) AS applied
CROSS JOIN LATERAL (SELECT greatest(applied.level, curve.first + width_bucket(held.xp, curve.xp)) AS level) AS earned;
COMMENT ON VIEW tollgate.player_skills IS
    'Each player in each skill of the world''s preset. pending_level is what the night will bring.';

CREATE OR REPLACE VIEW tollgate.player_perk_offers WITH (security_invoker) AS
SELECT skills.world, player, offer.key AS perk, skill
FROM tollgate.player_skills AS skills
JOIN tollgate_store.entries AS perks ON (perks.world, section, name) = (skills.world, 'mechanics', 'perks')
JOIN jsonb_each(definition) AS offer ON offer.value ->> 'skill' = skill AND (offer.value ->> 'level')::integer <= level
WHERE (SELECT count(*) FILTER (WHERE perk = offer.key OR definition #> ARRAY[perk, 'choice'] = offer.value -> 'choice') = 0
              AND (NOT offer.value ? 'parent' OR count(*) FILTER (WHERE perk = offer.value ->> 'parent') > 0)
       FROM tollgate.player_perks AS held WHERE (held.player, held.world) = (skills.player, skills.world));
COMMENT ON VIEW tollgate.player_perk_offers IS 'Each perk that a player could take now.';

CREATE OR REPLACE VIEW tollgate.player_energy WITH (security_invoker) AS
SELECT world, player, CASE WHEN max_energy IS NOT NULL THEN least(coalesce(woke.energy, players.energy), max_energy) END AS energy,
       max_energy,
       CASE WHEN worlds.sleep_points IS NOT NULL THEN
           least(coalesce(players.sleep_points, worlds.sleep_points),
                 worlds.sleep_points + (SELECT coalesce(sum(own.sleep_points), 0) FROM tollgate.player_achievements AS own
                                        WHERE (own.player, own.world) = (players.player, players.world)))
       END AS sleep_points
FROM tollgate_store.players
JOIN tollgate_store.worlds USING (world)
LEFT JOIN LATERAL (SELECT energy FROM tollgate_store.nights
                   WHERE (player, world) = (players.player, players.world) AND position > coalesce(energy_as_of, 0)
                     AND energy IS NOT NULL
                   ORDER BY position DESC LIMIT 1) AS woke ON true;
COMMENT ON VIEW tollgate.player_energy IS 'What each player has left to work with. Null where the preset has no such thing.';

CREATE OR REPLACE VIEW tollgate.player_nights WITH (security_invoker) AS
SELECT world, player, at, (at AT TIME ZONE sql_zone)::date AS day, night.day AS day_number,
       CASE WHEN bedtime IS NULL THEN 'passed_out' ELSE 'slept' END AS outcome, bedtime, energy, levels, fine,
       cause, id, position, received_at
FROM tollgate_store.nights AS night
JOIN tollgate_store.worlds USING (world);
COMMENT ON VIEW tollgate.player_nights IS 'How each connected player''s night ended, and the energy that they woke with.';
