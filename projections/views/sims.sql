-- The levels and deaths of sims, as the sims service reports them.

CREATE OR REPLACE VIEW tollgate.sim_levels WITH (security_invoker) AS
SELECT world, player, at, (data ->> 'level')::bigint AS level, id, position, received_at
FROM tollgate_store.inputs
WHERE type = 'sim.levelled';
COMMENT ON VIEW tollgate.sim_levels IS 'Each level that a sim reached.';

CREATE OR REPLACE VIEW tollgate.sim_deaths WITH (security_invoker) AS
SELECT world, player, at, (data ->> 'level')::bigint AS level, data ->> 'region' AS region, data ->> 'place' AS place,
       id, position, received_at
FROM tollgate_store.inputs
WHERE type = 'sim.died';
COMMENT ON VIEW tollgate.sim_deaths IS 'Each death of a sim, with its level and where it fell.';

CREATE OR REPLACE VIEW tollgate.sims WITH (security_invoker) AS
SELECT world, player, name, level, deaths, died_at
FROM tollgate_store.players
CROSS JOIN LATERAL (
    SELECT ((array_agg(data ->> 'level' ORDER BY position DESC))[1])::bigint AS level,
           count(*) FILTER (WHERE type = 'sim.died') AS deaths, max(at) FILTER (WHERE type = 'sim.died') AS died_at
    FROM tollgate_store.inputs
    WHERE (player, world) = (players.player, players.world) AND type IN ('sim.levelled', 'sim.died')
) AS reported
WHERE sim;
COMMENT ON VIEW tollgate.sims IS 'Each sim, with its deaths. level is the last that was reported, and is null until the sim levels or dies.';
