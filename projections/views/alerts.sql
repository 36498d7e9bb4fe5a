-- Days on which a faucet, a key or a player was far above its own history, or past a limit in the book.
--
-- A day is compared only with earlier days, so an alert that has shown stays as its day goes on. Each step is a lookup
-- from one day's total, and so a filter on the day or the world spares the rest. `OFFSET 0` keeps Postgres from
-- repeating a lookup wherever its result is used.

CREATE OR REPLACE VIEW tollgate.alerts WITH (security_invoker) AS
SELECT total.world, named.id, total.day, own.kind, nullif(own.subject, '') AS subject, total.currency,
       trim_scale(own.amount) AS amount,
       CASE WHEN own.amount > own.daily_limit THEN 'limit' ELSE 'history' END AS reason,
       trim_scale(history.usual) AS usual, trim_scale(own.daily_limit) AS daily_limit,
       trim_scale(trunc(least(own.daily_limit, unusual.above), 6)) AS threshold,
       own.kind = 'key' AND coalesce(book.pause ?| ARRAY[own.subject, '*'], false) AS pauses,
       book.version AS rules_version, own.received_at,
       closing.received_at IS NOT NULL AS closed, closing.received_at AS closed_at, closing.key AS closed_by,
       closing.data ->> 'reason' AS closed_reason
FROM tollgate_store.faucet_days AS total
JOIN tollgate_store.worlds USING (world)
-- The book at the day's end. The numbers here are those of a book that leaves them out, and never change.
CROSS JOIN LATERAL (
    SELECT version, alerts -> 'daily_limits' AS limits, alerts -> 'pause' AS pause,
           nullif(coalesce((alerts ->> 'factor')::numeric, 5), 0) AS factor,
           nullif(coalesce((alerts ->> 'player_factor')::numeric, 10), 0) AS player_factor,
           coalesce((alerts ->> 'history_days')::integer, 2) AS history_days,
           coalesce((alerts #>> ARRAY['min_amount_in', total.currency])::numeric, (alerts ->> 'min_amount')::numeric, 1000) AS min_amount
    FROM tollgate_store.rule_books
    WHERE rule_books.world = total.world AND (version = 1 OR published_at < (total.day + 1)::timestamp AT TIME ZONE sql_zone)
    ORDER BY version DESC LIMIT 1
) AS book
-- The world's usual day, and a heavy player's: the third largest, so that a cheat or two do not set it.
CROSS JOIN LATERAL (
    SELECT count(*) >= book.history_days AS is_known,
           percentile_disc(0.5) WITHIN GROUP (ORDER BY earlier.amount DESC) AS total,
           round((2 ^ (percentile_disc(0.5) WITHIN GROUP (ORDER BY heavy.magnitude DESC) / 4.0::float8))::numeric) AS heavy_player
    FROM (SELECT day, amount FROM tollgate_store.faucet_days
          WHERE (subject, world, kind, currency) = ('', total.world, 'total', total.currency) AND day < total.day
          ORDER BY day DESC LIMIT greatest(7, book.history_days)) AS earlier,
         LATERAL (SELECT min(magnitude) AS magnitude
                  FROM (SELECT magnitude FROM tollgate_store.faucet_days
                        WHERE (world, kind, day, currency) = (total.world, 'player', earlier.day, total.currency)
                        ORDER BY magnitude DESC LIMIT 3) AS largest) AS heavy
) AS norm
-- For each kind, the amount that is never unusual. One player's lucky day must not make a small faucet an alert.
CROSS JOIN LATERAL (
    SELECT kind, factor, limits, CASE WHEN norm.is_known AND factor IS NOT NULL THEN ordinary END AS ordinary,
           (SELECT min((value ->> total.currency)::numeric) FROM jsonb_each(limits)) AS lowest_limit
    FROM greatest(book.min_amount, 3 * norm.heavy_player) AS lucky_day,
         LATERAL (VALUES ('total', book.factor, book.min_amount, jsonb_build_object('*', book.limits -> 'total')),
                         ('faucet', book.factor, lucky_day, book.limits -> 'faucets'),
                         ('key', book.factor, lucky_day, book.limits -> 'keys'),
                         ('player', book.player_factor, lucky_day, jsonb_build_object('*', book.limits -> 'player'))
         ) AS kinds (kind, factor, ordinary, limits)
    OFFSET 0
) AS test
CROSS JOIN LATERAL (
    SELECT kind, subject, amount, received_at,
           coalesce(test.limits #>> ARRAY[subject, currency], test.limits #>> ARRAY['*', currency])::numeric AS daily_limit
    FROM tollgate_store.faucet_days
    WHERE (world, kind, day, currency) = (total.world, test.kind, total.day, total.currency)
      AND magnitude >= tollgate_store.magnitude(least(test.ordinary, test.lowest_limit))
      AND amount > least(test.ordinary, test.lowest_limit)
    OFFSET 0
) AS own
-- The median of the last days on which it had anything, so that a weekly reward is compared with other weeks.
CROSS JOIN LATERAL (
    SELECT CASE WHEN count(*) >= book.history_days THEN percentile_disc(0.5) WITHIN GROUP (ORDER BY amount DESC) END AS usual
    FROM (SELECT amount FROM tollgate_store.faucet_days
          WHERE (subject, world, kind, currency) = (own.subject, total.world, own.kind, total.currency) AND day < total.day
          ORDER BY day DESC LIMIT greatest(7, book.history_days)) AS earlier
) AS history
-- A new faucet or key may take over from an old one, and so may pay out as much as the whole world usually does.
CROSS JOIN LATERAL (
    SELECT CASE WHEN test.ordinary IS NOT NULL
                THEN greatest(test.ordinary, coalesce(test.factor * history.usual, CASE WHEN own.kind <> 'player' THEN norm.total END))
           END AS above
) AS unusual
-- The id leaves out the world, so that a fork or an export keeps what was closed. No id holds a tab.
CROSS JOIN LATERAL (
    SELECT to_char(total.day, 'YYYYMMDD-')
           || left(encode(sha256(convert_to(concat_ws(E'\t', own.kind, own.subject, total.currency), 'UTF8')), 'hex'), 16) AS id
    WHERE own.amount > least(own.daily_limit, unusual.above)
    OFFSET 0
) AS named
LEFT JOIN LATERAL (
    SELECT received_at, key, data FROM tollgate_store.inputs
    WHERE type = 'alert.closed' AND (inputs.world, data ->> 'alert') = (total.world, named.id)
    ORDER BY received_at, position LIMIT 1
) AS closing ON true
WHERE total.kind = 'total';
COMMENT ON VIEW tollgate.alerts IS
    'Each day on which all faucets, one faucet, a key or a player was far above its own history, or past a limit in the book.';

CREATE OR REPLACE VIEW tollgate.paused_keys WITH (security_invoker) AS
SELECT world, paused_key AS key, received_at AS paused_at, key AS paused_by, data ->> 'reason' AS reason, data ->> 'alert' AS alert
FROM (SELECT DISTINCT ON (world, data ->> 'key') world, data ->> 'key' AS paused_key, type, received_at, key, data
      FROM tollgate_store.inputs WHERE type IN ('grants.paused', 'grants.resumed')
      ORDER BY world, data ->> 'key', position DESC) AS latest
WHERE type = 'grants.paused';
COMMENT ON VIEW tollgate.paused_keys IS 'Each key whose grants are paused in a world, and why.';
