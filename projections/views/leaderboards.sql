-- Banned players are left out. Ties go by player id, so each rank has one player. `rank_without_sims` is the rank that the HTTP routes give, and
-- `rank` the one that they give with `sims=with`.

CREATE OR REPLACE VIEW tollgate.wealth_leaderboard WITH (security_invoker) AS
SELECT world, wallets.currency, row_number() OVER board AS rank, player, name, balance, sim,
       CASE WHEN NOT sim THEN count(*) FILTER (WHERE NOT sim) OVER board END AS rank_without_sims
FROM tollgate.wallets
JOIN tollgate_store.worlds USING (world)
WHERE (balance > 0 OR wallets.currency = worlds.currency)
  AND NOT EXISTS (SELECT FROM tollgate.bans WHERE (bans.world, bans.player) = (wallets.world, wallets.player))
WINDOW board AS (PARTITION BY world, wallets.currency ORDER BY balance DESC, player COLLATE "C" ROWS UNBOUNDED PRECEDING);
COMMENT ON VIEW tollgate.wealth_leaderboard IS
    'By wallet: every wallet in the world''s own currency, and the holders of any other. Ties go by player id.';

CREATE OR REPLACE VIEW tollgate.profession_leaderboard WITH (security_invoker) AS
SELECT world, profession, row_number() OVER board AS rank, player, name, trim_scale(xp) AS xp, sim IS TRUE AS sim,
       CASE WHEN sim IS NOT TRUE THEN count(*) FILTER (WHERE sim IS NOT TRUE) OVER board END AS rank_without_sims
FROM tollgate_store.jobs
JOIN tollgate_store.players USING (world, player)
WHERE NOT EXISTS (SELECT FROM tollgate.bans WHERE (bans.world, bans.player) = (jobs.world, jobs.player))
WINDOW board AS (PARTITION BY world, profession ORDER BY xp DESC, player ROWS UNBOUNDED PRECEDING);
COMMENT ON VIEW tollgate.profession_leaderboard IS 'By job XP. Ties go by player id, so each rank has one player.';

CREATE OR REPLACE VIEW tollgate.skill_leaderboard WITH (security_invoker) AS
SELECT world, skill, row_number() OVER board AS rank, player, players.name,
       greatest(level, coalesce((definition #>> '{levels,first}')::integer, first_level)) AS level,
       trim_scale(xp) AS xp, sim IS TRUE AS sim,
       CASE WHEN sim IS NOT TRUE THEN count(*) FILTER (WHERE sim IS NOT TRUE) OVER board END AS rank_without_sims
FROM tollgate_store.skills
JOIN tollgate_store.players USING (world, player)
JOIN tollgate_store.worlds USING (world)
LEFT JOIN (SELECT world, name AS skill, definition FROM tollgate_store.entries WHERE section = 'skills') AS entry
    USING (world, skill)
WHERE NOT EXISTS (SELECT FROM tollgate.bans WHERE (bans.world, bans.player) = (skills.world, skills.player))
WINDOW board AS (PARTITION BY world, skill ORDER BY xp DESC, player ROWS UNBOUNDED PRECEDING);
COMMENT ON VIEW tollgate.skill_leaderboard IS 'By skill XP, among those who have ever had any. Ties go by player id.';
