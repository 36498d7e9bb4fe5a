-- What acts on a player just now: perks, buffs, wards, boosts and their standing.

-- Of some effects, those that the book has Tollgate apply, or else those that it leaves to the game.
CREATE OR REPLACE FUNCTION tollgate_store.effects(in_world text, effects jsonb, applied boolean) RETURNS jsonb
LANGUAGE sql STABLE PARALLEL SAFE
RETURN (SELECT coalesce(jsonb_object_agg(key, value::numeric), '{}') FROM jsonb_each_text(effects)
        WHERE coalesce(tollgate_store.mechanic(in_world, 'links') -> 'effects' ? key, false) = applied);

CREATE OR REPLACE VIEW tollgate.player_perk_effects WITH (security_invoker) AS
SELECT held.world, player, perk, definition #>> ARRAY[perk, 'name'] AS name,
       coalesce(definition #> ARRAY[perk, 'modifiers'], '{}') AS modifiers,
       tollgate_store.effects(held.world, own.effects, false) AS hooks,
       tollgate_store.effects(held.world, own.effects, true) AS applied
FROM tollgate.player_perks AS held
JOIN tollgate_store.entries ON (entries.world, section, name) = (held.world, 'mechanics', 'perks') AND definition ? perk
LEFT JOIN LATERAL (
    SELECT definition #> ARRAY[held.perk, 'hooks'] AS effects
    WHERE NOT EXISTS (SELECT FROM tollgate.player_perks AS later
                      WHERE (later.player, later.world) = (held.player, held.world)
                        AND definition -> later.perk @> jsonb_build_object('parent', held.perk, 'replaces_parent', true))
) AS own ON true;
COMMENT ON VIEW tollgate.player_perk_effects IS
    'What each perk that a player holds does under the current book. A perk that a later one replaces has no hooks and applies nothing.';

CREATE OR REPLACE VIEW tollgate.player_buffs WITH (security_invoker) AS
SELECT world, player, kind, item, tollgate_store.effects(world, effects, false) AS hooks,
       tollgate_store.effects(world, effects, true) AS applied, since, until
FROM tollgate_store.players
JOIN tollgate_store.worlds USING (world)
CROSS JOIN LATERAL (
    SELECT DISTINCT ON (1) data #>> '{buff,kind}' AS kind, data ->> 'item' AS item,
           (data #> '{buff,hooks}') || coalesce(data #> '{buff,applied}', '{}') AS effects,
           at AS since, (data #>> '{buff,until}')::timestamptz AS until
    FROM tollgate_store.events
    WHERE (player, world, type) = (players.player, players.world, 'meal.eaten') AND position > night_position
      AND data -> 'buff' <> 'null'
    ORDER BY 1, position DESC
) AS buff
WHERE until IS NULL OR until > tollgate_store.as_of(clock, struck_at, greatest(last_seen, revoked_at), arrived_at);
COMMENT ON VIEW tollgate.player_buffs IS
    'The buffs from food and drink that are on. The night''s end takes all away, and until is null for one that lasts that long.';

CREATE OR REPLACE VIEW tollgate.player_wards WITH (security_invoker) AS
SELECT world, player, source, factor, hits - used.count AS hits, since, until
FROM tollgate_store.players
JOIN tollgate_store.worlds USING (world)
CROSS JOIN LATERAL (
    SELECT DISTINCT ON (1) data ->> 'source' AS source, (data ->> 'factor')::numeric AS factor,
           (data ->> 'hits')::bigint AS hits, at AS since, (data ->> 'until')::timestamptz AS until, position
    FROM tollgate_store.events
    WHERE (player, world, type) = (players.player, players.world, 'ward.raised')
    ORDER BY 1, position DESC
) AS ward
CROSS JOIN LATERAL (SELECT count(*) FROM tollgate_store.events AS taken
                    WHERE (player, world, type) = (players.player, players.world, 'damage.taken')
                      AND taken.position > ward.position AND data -> 'wards' ? source) AS used
WHERE (hits IS NULL OR hits > used.count)
  AND (until IS NULL OR until > tollgate_store.as_of(clock, struck_at, greatest(last_seen, revoked_at), arrived_at));
COMMENT ON VIEW tollgate.player_wards IS
    'What lessens the damage that each player takes. A ward ends when its hits are used or at until, and has null for the other.';

CREATE OR REPLACE VIEW tollgate.player_boosts WITH (security_invoker) AS
SELECT job.world, job.player, profession, own.kind, source, definition #> ARRAY[section_name, source, 'boost'] AS boost, until
FROM tollgate.player_professions AS job
JOIN tollgate_store.players USING (world, player)
JOIN tollgate_store.worlds USING (world)
JOIN tollgate_store.entries AS entry ON (entry.world, section, entry.name) = (job.world, 'professions', profession)
CROSS JOIN LATERAL (
    SELECT 'mastery' AS kind, 'masteries' AS section_name, mastery AS source, NULL::timestamptz AS until
    UNION ALL
    SELECT 'passive', 'passives', unnest(passives), NULL
    UNION ALL
    SELECT 'ability', 'abilities', data ->> 'ability', max((data ->> 'until')::timestamptz)
    FROM tollgate_store.events,
         tollgate_store.as_of(clock, struck_at, greatest(last_seen, revoked_at), arrived_at) AS as_of
    WHERE (player, world, type) = (job.player, job.world, 'ability.used') AND data ->> 'profession' = job.profession
      AND at <= as_of AND as_of < (data ->> 'until')::timestamptz
    GROUP BY 3
) AS own
WHERE slotted AND definition #> ARRAY[section_name, source, 'boost'] IS NOT NULL;
COMMENT ON VIEW tollgate.player_boosts IS
    'The boosts that are on, from the masteries, passives and abilities of slotted professions. Only an ability''s has an until.';

CREATE OR REPLACE VIEW tollgate.player_status WITH (security_invoker) AS
SELECT world, player, tollgate_store.as_of(clock, struck_at, greatest(last_seen, revoked_at), arrived_at) AS as_of,
       coalesce(last_zone, 'normal') AS zone,
       coalesce((SELECT (data ->> 'frozen')::boolean FROM tollgate_store.events
                 WHERE (player, world, type) = (players.player, players.world, 'freeze.changed')
                 ORDER BY position DESC LIMIT 1), false) AS frozen,
       CASE WHEN tollgate_store.mechanic(world, 'links') -> 'towns' ?| '{starving,dead_unpaid}' THEN
           coalesce((SELECT data ->> 'standing' FROM tollgate_store.events
                     WHERE (player, world, type) = (players.player, players.world, 'standing.changed')
                     ORDER BY position DESC LIMIT 1), 'well')
       END AS standing
FROM tollgate_store.players
JOIN tollgate_store.worlds USING (world);
COMMENT ON VIEW tollgate.player_status IS
    'Each player''s zone, whether their wallet is frozen, and their standing in a town, which is null where the book does not link pay to towns.';
