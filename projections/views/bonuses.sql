-- Bonuses, and the segments of players that they can be for.

-- The first 56 bits of a hash. With player_segments, it makes the draw that libs/bonus/src/segments.rs makes.
CREATE OR REPLACE FUNCTION tollgate_store.draw_hash(bytes bytea) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ('x' || encode(substr(sha256(bytes), 1, 7), 'hex'))::bit(56)::bigint;

CREATE OR REPLACE VIEW tollgate.player_segments WITH (security_invoker) AS
WITH rules AS NOT MATERIALIZED (
    SELECT world, name AS segment, (definition ->> 'new_for_s')::integer * interval '1 second' AS new_for, share,
           sum(share) OVER (PARTITION BY world, experiment ORDER BY place) AS rolls_end,
           tollgate_store.draw_hash(convert_to(experiment, 'UTF8')) | 1 AS salt
    FROM tollgate_store.entries,
         LATERAL (SELECT (definition ->> 'share')::numeric * 10000 AS share,
                         coalesce(definition ->> 'experiment', name) AS experiment) AS draw
    WHERE section = 'segments' AND definition ?| ARRAY['share', 'new_for_s']
), members AS NOT MATERIALIZED (
    SELECT world, player, name AS segment, true AS joined, until
    FROM tollgate_store.holdings
    WHERE kind = 'segment'
    UNION ALL
    SELECT world, player, segment, false, first_seen + new_for
    FROM tollgate_store.players
    JOIN tollgate_store.worlds USING (world)
    JOIN rules USING (world)
    CROSS JOIN LATERAL (SELECT tollgate_store.draw_hash(int8send(draw_key) || convert_to(player, 'UTF8'))::numeric AS ticket,
                               (1::bigint << 56)::numeric AS tickets) AS own
    WHERE (share IS NULL OR div(mod(ticket * salt, tickets) * 10000, tickets) BETWEEN rolls_end - share AND rolls_end - 1)
      AND (new_for IS NULL OR NOT EXISTS (SELECT FROM tollgate_store.inputs
                                          WHERE (inputs.player, inputs.world, type) = (players.player, players.world, 'player.imported')))
      AND NOT EXISTS (SELECT FROM tollgate_store.holdings
                      WHERE (holdings.player, holdings.world, kind, holdings.name) = (players.player, players.world, 'opt_out', segment))
)
SELECT world, player, segment, coalesce(sim, false) AS sim, bool_or(joined) AS joined,
       CASE WHEN bool_and(until IS NOT NULL) THEN max(until) END AS until
FROM members
JOIN tollgate_store.players USING (world, player)
JOIN tollgate_store.worlds USING (world)
WHERE until IS NULL OR until > tollgate_store.as_of(clock, struck_at, greatest(last_seen, revoked_at), arrived_at)
GROUP BY 1, 2, 3, 4;
COMMENT ON VIEW tollgate.player_segments IS
    'The segments that each player is in, at the later of their last event and the world''s clock. joined is false where only the book puts them there.';

CREATE OR REPLACE VIEW tollgate.bonus_costs WITH (security_invoker) AS
SELECT world, (quarter AT TIME ZONE sql_zone)::date AS day, bonus, bonus_sums.currency, sim,
       sum(actions)::bigint AS actions, trim_scale(sum(coins)) AS coins, trim_scale(sum(xp)) AS xp
FROM tollgate_store.bonus_sums
JOIN tollgate_store.worlds USING (world)
GROUP BY 1, 2, 3, 4, 5;
COMMENT ON VIEW tollgate.bonus_costs IS
    'How much less would have been due in gross coins and job XP with that one bonus off, before any earning cap.';
