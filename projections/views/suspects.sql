-- Who played when, and who looks like a cheat. docs/cheats.md explains each sign, and src/batch/days makes the figures.
-- No sign depends on a player's id, name or `sim`.

CREATE OR REPLACE VIEW tollgate.player_days WITH (security_invoker) AS
SELECT world, day, player, coalesce(sim, false) AS sim, days.actions, minutes
FROM tollgate_store.player_days AS days
JOIN tollgate_store.players USING (player, world)
WHERE minutes > 0;
COMMENT ON VIEW tollgate.player_days IS
    'Each local date on which a player did something themselves, with their actions, and the minutes in which they did anything.';

-- A world's latest days with any action. Counting back from the clock would hide all of a world that has gone quiet.
CREATE OR REPLACE FUNCTION tollgate_store.days_of_play(in_world text, how_many integer) RETURNS SETOF date
LANGUAGE sql STABLE PARALLEL SAFE ROWS 30
BEGIN ATOMIC
    WITH RECURSIVE played (day) AS (
        SELECT max(day) FROM tollgate_store.player_days WHERE world = in_world AND draw IS NOT NULL
        UNION ALL
        SELECT (SELECT max(day) FROM tollgate_store.player_days WHERE world = in_world AND draw IS NOT NULL AND day < played.day)
        FROM played WHERE day IS NOT NULL
    )
    SELECT day FROM played WHERE day IS NOT NULL LIMIT how_many;
END;

-- The most hours of work in any 24, from the bits of days in a row. A byte is 40 minutes.
CREATE OR REPLACE FUNCTION tollgate_store.most_hours(worked bytea) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (SELECT max(bit_count(substr(worked, start, 36))) / 12.0 FROM generate_series(1, length(worked) - 35) AS start);

-- How many different things were hashed, when so many of 1,024 bits are set.
CREATE OR REPLACE FUNCTION tollgate_store.hashed(bits integer) RETURNS double precision
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN -1024 * ln(1 - least(bits, 1023) / 1024.0::double precision);

-- Each sign of work that a player showed, on the day when it was strongest.
CREATE OR REPLACE FUNCTION tollgate_store.signs_of_work(in_world text) RETURNS TABLE (player text, sign jsonb)
LANGUAGE sql STABLE PARALLEL SAFE ROWS 20 SET jit = off
BEGIN ATOMIC
    WITH played AS MATERIALIZED (SELECT day FROM tollgate_store.days_of_play(in_world, 30) AS day),
    -- A day's peers are up to 100 of those who acted, drawn at random.
    sample AS MATERIALIZED (
        SELECT day, currency, spells, pay
        FROM played
        CROSS JOIN LATERAL (SELECT currency, spells, pay FROM tollgate_store.player_days
                            WHERE (world, day) = (in_world, played.day) AND draw IS NOT NULL ORDER BY draw LIMIT 100) AS drawn
    ),
    peers AS MATERIALIZED (
        SELECT day, percentile_disc(0.5) WITHIN GROUP (ORDER BY spells) / 12.0 AS hours
        FROM sample GROUP BY 1 HAVING count(*) > 1
    ),
    earners AS MATERIALIZED (
        SELECT day, currency, count(*) AS players, percentile_disc(0.5) WITHIN GROUP (ORDER BY pay) AS pay,
               percentile_disc(0.75) WITHIN GROUP (ORDER BY pay * 12 / spells) AS hourly
        FROM sample WHERE pay > 0 GROUP BY 1, 2 HAVING count(*) > 1
    ),
    notable AS MATERIALIZED (
        SELECT player, day, currency, pay, worked, spells, beat_ms, beats, beat_spread, steps, place_bits, step_bits
        FROM tollgate_store.player_days
        WHERE world = in_world AND notable AND day >= (SELECT min(day) FROM played)
    ),
    long AS MATERIALIZED (
        SELECT player, day, currency, pay, worked, spells, max(spells) OVER (PARTITION BY player) AS most
        FROM notable WHERE spells >= 9 * 12
    ),
    -- Of 18 hours that straddle a midnight, nine are on one of the days. They are looked for only where no one day has 18.
    longest AS (
        SELECT DISTINCT ON (player) player, day, currency, pay, hours, count(*) OVER (PARTITION BY player) AS days
        FROM (SELECT player, day, currency, pay, spells / 12.0 AS hours FROM long WHERE spells >= 18 * 12
              UNION ALL
              SELECT long.player, long.day, long.currency, long.pay,
                     tollgate_store.most_hours(CASE WHEN other.day < long.day THEN other.worked || long.worked
                                                    ELSE long.worked || other.worked END)
              FROM long
              CROSS JOIN LATERAL (SELECT day, worked FROM tollgate_store.player_days
                                  WHERE (player, world) = (long.player, in_world) AND day BETWEEN long.day - 1 AND long.day + 1
                                    AND spells + long.spells >= 18 * 12 AND (spells, day) < (long.spells, long.day)
                                  OFFSET 0) AS other
              WHERE most < 18 * 12 OFFSET 0) AS spans
        WHERE hours >= 18
        ORDER BY player, hours DESC, day DESC
    ),
    signs (player, name, day, days, figure, "limit", details) AS (
        SELECT player, 'hours', day, days, longest.hours, 18,
               jsonb_build_object('peers', round(peers.hours, 1), 'currency', currency,
                                  'pay', trim_scale(longest.pay)::text, 'peers_pay', trim_scale(earners.pay)::text)
        FROM longest LEFT JOIN peers USING (day) LEFT JOIN earners USING (day, currency)
        UNION ALL
        (SELECT DISTINCT ON (player) player, 'long_days', day, count(*) OVER (PARTITION BY player), least_hours, 14,
                jsonb_build_object('peers', round(hours, 1))
         FROM (SELECT player, day, count(*) OVER three AS days, min(spells) OVER three / 12.0 AS least_hours
               FROM long WHERE spells >= 14 * 12
               WINDOW three AS (PARTITION BY player ORDER BY day RANGE interval '2 days' PRECEDING)) AS running
         JOIN peers USING (day)
         WHERE days = 3 AND least_hours >= 3 * hours
         ORDER BY player, least_hours DESC, day DESC)
        UNION ALL
        (SELECT DISTINCT ON (player) player, 'income', day, count(*) OVER (PARTITION BY player), own.hourly, 5 * earners.hourly,
                jsonb_build_object('peers', round(earners.hourly, 2), 'currency', currency,
                                   'pay', trim_scale(own.pay)::text, 'peers_pay', trim_scale(earners.pay)::text)
         FROM earners
         CROSS JOIN LATERAL (
             SELECT player, pay, pay * 12 / spells AS hourly FROM tollgate_store.player_days
             WHERE (world, day, currency) = (in_world, earners.day, earners.currency)
               AND pace >= floor(ln((5 * earners.hourly / 12 * 1e6)::double precision) / ln(2::double precision) - 1e-9)::integer
             OFFSET 0) AS own
         WHERE players >= 4 AND own.hourly >= 5 * earners.hourly AND own.pay >= 10 * earners.pay
         ORDER BY player, own.hourly / earners.hourly DESC, day DESC)
        UNION ALL
        (SELECT DISTINCT ON (player) player, 'timing', day, count(*) OVER (PARTITION BY player), beat_ms / 60000.0, 30,
                jsonb_build_object('gap_s', round(beat_ms / 1000.0 / beats, 2), 'spread', round(beat_spread / 1000.0, 3))
         FROM notable WHERE beat_ms >= 30 * 60000
         ORDER BY player, beat_ms DESC, day DESC)
        UNION ALL
        (SELECT DISTINCT ON (player) player, 'route', day, count(*) OVER (PARTITION BY player), floor(steps / blocks)::numeric, 30,
                jsonb_build_object('blocks', round(blocks))
         FROM notable, tollgate_store.hashed(place_bits) AS blocks
         -- With nearly every bit set, the count of different steps is no longer known.
         WHERE steps >= 600 AND place_bits >= 6 AND step_bits < 1000
           AND steps >= 30 * blocks AND tollgate_store.hashed(step_bits) <= 2.5 * blocks
         ORDER BY player, steps / blocks DESC, day DESC)
    )
    SELECT player, jsonb_strip_nulls(details) || jsonb_build_object('sign', name, 'day', day, 'days', days,
                                                                    'figure', trim_scale(round(figure, 2)),
                                                                    'limit', trim_scale(round("limit", 2)))
    FROM signs;
END;

-- New accounts that gave most of all that they got to one player, and that player.
CREATE OR REPLACE FUNCTION tollgate_store.signs_of_rings(in_world text) RETURNS TABLE (player text, sign jsonb)
LANGUAGE sql STABLE PARALLEL SAFE ROWS 20 SET jit = off
BEGIN ATOMIC
    WITH givers AS MATERIALIZED (
        SELECT newcomer, other, currency, gave - got AS net, got, first_at, last_at,
               count(*) OVER (PARTITION BY other, currency) AS givers
        FROM tollgate_store.newcomer_gifts
        WHERE world = in_world AND gave > got
          AND last_at >= coalesce((SELECT day::timestamp AT TIME ZONE 'UTC' FROM tollgate_store.days_of_play(in_world, 90) AS day
                                   ORDER BY day DESC OFFSET 89), '-infinity')
    ),
    -- Most who pay dues or a price are ruled out by their first day alone, which spares reading their week.
    likely AS MATERIALIZED (
        SELECT *, count(*) OVER (PARTITION BY other, currency) AS likely
        FROM givers
        WHERE givers >= 4
          AND net >= 0.7 * (coalesce((SELECT (income ->> givers.currency)::numeric FROM tollgate_store.player_days
                                      WHERE (player, world) = (newcomer, in_world) ORDER BY day LIMIT 1), 0) - got)
    ),
    generous AS MATERIALIZED (
        SELECT likely.*, net / greatest(means - got, net) AS share, count(*) OVER (PARTITION BY other, currency) AS alike
        FROM likely
        CROSS JOIN LATERAL (
            SELECT coalesce(sum(coalesce((income ->> likely.currency)::numeric, 0)
                                + coalesce((received ->> likely.currency)::numeric, 0)), 0) AS means
            FROM (SELECT income, received FROM tollgate_store.player_days
                  WHERE (player, world) = (newcomer, in_world) ORDER BY day LIMIT 7) AS first_days
        ) AS week
        WHERE likely * 2 >= givers AND net >= 0.7 * (means - got)
    ),
    feeders AS MATERIALIZED (
        SELECT *, count(*) OVER (PARTITION BY other, currency) AS feeders,
               (first_at AT TIME ZONE (SELECT sql_zone FROM tollgate_store.worlds WHERE world = in_world))::date AS day
        FROM generous
        -- A treasurer or a seller is paid by many new accounts, but most of them keep most of what they have.
        WHERE alike >= 4 AND alike * 2 >= givers
          -- An imported player is not new to the game.
          AND NOT EXISTS (SELECT FROM tollgate_store.inputs
                          WHERE (player, world) = (newcomer, in_world) AND type = 'player.imported' OFFSET 0)
    )
    SELECT other, jsonb_build_object('sign', 'collector', 'day', min(day), 'figure', count(*), 'limit', 4,
                                     'currency', currency, 'amount', trim_scale(sum(net))::text,
                                     'feeders', (array_agg(newcomer ORDER BY net DESC, newcomer))[:20])
    FROM feeders WHERE feeders >= 4 GROUP BY other, currency
    UNION ALL
    SELECT newcomer, jsonb_build_object('sign', 'feeder', 'day', day, 'figure', trim_scale(round(share, 2)), 'limit', 0.7,
                                        'currency', currency, 'amount', trim_scale(net)::text,
                                        'collector', other, 'accounts', feeders)
    FROM feeders WHERE feeders >= 4;
END;

CREATE OR REPLACE VIEW tollgate.suspected_farmers WITH (security_invoker) AS
SELECT worlds.world, suspects.player, name, coalesce(sim, false) AS sim, coalesce(actions, 0) AS actions,
       coalesce(afk, 0) AS afk, coalesce(placed, 0) AS placed, coalesce(same_block, 0) AS same_block,
       round(coalesce((afk + placed + same_block)::numeric / nullif(actions, 0), 0), 6) AS share, acted_at AS last_at, evidence
FROM tollgate_store.worlds
CROSS JOIN LATERAL (
    SELECT player, jsonb_agg(sign ORDER BY sign ->> 'sign', sign) AS evidence
    FROM (SELECT player, jsonb_build_object('sign', 'dampers', 'limit', 0.5,
                                            'figure', trim_scale(round((afk + placed + same_block)::numeric / actions, 6))) AS sign
          FROM tollgate_store.players
          WHERE players.world = worlds.world AND actions >= 50 AND (afk + placed + same_block) * 2 >= actions
          UNION ALL
          SELECT * FROM tollgate_store.signs_of_work(worlds.world)
          UNION ALL
          SELECT * FROM tollgate_store.signs_of_rings(worlds.world)) AS signs
    GROUP BY player) AS suspects
LEFT JOIN tollgate_store.players ON (players.player, players.world) = (suspects.player, worlds.world);
COMMENT ON VIEW tollgate.suspected_farmers IS
    'Players who show a sign of cheating. evidence lists each sign with its figure, and the limit or the peers''. It is a reason to look, and no verdict.';
