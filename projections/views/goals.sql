-- Goals, quests and loot. These follow services/payout/src/view/goals.rs.

CREATE OR REPLACE VIEW tollgate.goals WITH (security_invoker) AS
SELECT world, name AS goal, coalesce(definition ->> 'name', name) AS name,
       CASE WHEN section = 'quests' THEN 'quest' WHEN definition @> '{"streak": true}' THEN 'streak' ELSE 'goal' END AS kind,
       coalesce(definition ->> 'reset', 'never') AS reset,
       ARRAY(SELECT jsonb_array_elements_text(definition -> 'after')) AS after, definition ->> 'segment' AS segment,
       CASE section WHEN 'quests' THEN coalesce(definition -> 'steps', '[]')
                    ELSE jsonb_build_array(jsonb_build_object('counts', definition -> 'counts', 'target', definition -> 'target'))
       END AS steps,
       coalesce(definition -> 'items', '{}') AS items, coalesce(definition -> 'reward', '{}') AS reward, place,
       coalesce(definition -> 'levels', '{}') AS levels
FROM tollgate_store.entries
WHERE section IN ('goals', 'quests');
COMMENT ON VIEW tollgate.goals IS 'The goals of each world''s current book, and the quests that it plays.';

-- The first day of the period that a day is in. Both are counted from 1970, which began on a Thursday.
CREATE OR REPLACE FUNCTION tollgate_store.period_of(reset text, day integer) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE reset WHEN 'daily' THEN day WHEN 'weekly' THEN day - mod(mod(day + 3, 7) + 7, 7) END;

-- The days in a row within the current period. A streak stands until a whole day has gone by with nothing.
CREATE OR REPLACE FUNCTION tollgate_store.streak(in_world text, of_player text, of_goal text, reset text, today integer)
RETURNS bigint LANGUAGE sql STABLE PARALLEL SAFE
RETURN coalesce((SELECT count(*)
                 FROM (SELECT day, day - row_number() OVER (ORDER BY day) AS run
                       FROM (SELECT DISTINCT unnest(days) AS day FROM tollgate_store.tallies
                             WHERE (player, world, goal) = (of_player, in_world, of_goal)) AS counted
                       WHERE tollgate_store.period_of(reset, day) IS NOT DISTINCT FROM tollgate_store.period_of(reset, today)) AS runs
                 GROUP BY run HAVING bool_or(day IN (today, today - 1))), 0);

CREATE OR REPLACE VIEW tollgate.player_goals WITH (security_invoker) AS
SELECT world, player, goals.goal, goals.name, kind,
       CASE WHEN completed THEN 'completed'
            WHEN EXISTS (SELECT FROM tollgate.goals AS earlier
                         WHERE earlier.world = goals.world AND earlier.goal = ANY (goals.after)
                           AND NOT EXISTS (SELECT FROM tollgate_store.tallies AS done
                                           WHERE (done.player, done.world, done.goal) = (players.player, earlier.world, earlier.goal)
                                             AND done.period IS NOT DISTINCT FROM tollgate_store.period_of(earlier.reset, today)
                                             AND done.completed)) THEN 'locked'
            WHEN kind <> 'quest' THEN 'active'
            WHEN started IS NOT TRUE THEN
                CASE WHEN EXISTS (SELECT FROM jsonb_each_text(goals.levels) AS needed
                                  JOIN tollgate.player_skills AS own
                                      ON (own.player, own.world, own.skill) = (players.player, players.world, needed.key)
                                  WHERE own.level < needed.value::integer) THEN 'locked' ELSE 'available' END
            WHEN is_full THEN 'ready'
            ELSE 'active' END AS status,
       CASE WHEN is_full THEN target
            WHEN kind = 'streak' THEN least(tollgate_store.streak(world, player, goals.goal, reset, today), target)
            ELSE least(coalesce(tally.count, 0), target) END AS count,
       target,
       CASE WHEN is_full THEN step_count ELSE coalesce(tally.steps_done, 0) END AS steps_done, step_count AS steps,
       reset, DATE '1970-01-01' + current.period AS period,
       (DATE '1970-01-01' + current.period + CASE reset WHEN 'daily' THEN 1 ELSE 7 END)::timestamp AT TIME ZONE sql_zone AS resets_at,
       (SELECT count(*) FROM tollgate_store.tallies AS done
        WHERE (done.player, done.world, done.goal) = (players.player, players.world, goals.goal) AND done.completed) AS completions
FROM tollgate_store.players
JOIN tollgate_store.worlds USING (world)
JOIN tollgate.goals USING (world)
CROSS JOIN LATERAL (SELECT (tollgate_store.as_of(clock, struck_at, greatest(last_seen, revoked_at), arrived_at)
                            AT TIME ZONE sql_zone)::date - DATE '1970-01-01' AS today) AS calendar
CROSS JOIN LATERAL (SELECT tollgate_store.period_of(reset, today) AS period, jsonb_array_length(goals.steps) AS step_count) AS current
LEFT JOIN LATERAL (SELECT started, completed, steps_done, count FROM tollgate_store.tallies AS own
                   WHERE (own.player, own.world, own.goal) = (players.player, players.world, goals.goal)
                     AND own.period IS NOT DISTINCT FROM current.period) AS tally ON true
CROSS JOIN LATERAL (
    SELECT completed IS TRUE OR coalesce(tally.steps_done, 0) >= step_count AS is_full,
           coalesce((coalesce(goals.steps -> coalesce(tally.steps_done, 0), goals.steps -> -1) ->> 'target')::bigint, 0) AS target
) AS step
WHERE segment IS NULL OR segment IN (SELECT own.segment FROM tollgate.player_segments AS own
                                     WHERE (own.player, own.world) = (players.player, players.world));
COMMENT ON VIEW tollgate.player_goals IS
    'Each player at each goal and quest that is for them, in its current period. count and target are of the step that it is at.';

CREATE OR REPLACE VIEW tollgate.player_quest_steps WITH (security_invoker) AS
SELECT world, player, goal AS quest, step::integer, terms ->> 'name' AS name,
       CASE WHEN step <= steps_done THEN (terms ->> 'target')::bigint WHEN step = steps_done + 1 THEN count ELSE 0 END AS count,
       (terms ->> 'target')::bigint AS target
FROM tollgate.player_goals
JOIN tollgate.goals USING (world, goal, kind)
CROSS JOIN jsonb_array_elements(goals.steps) WITH ORDINALITY AS listed (terms, step)
WHERE kind = 'quest';
COMMENT ON VIEW tollgate.player_quest_steps IS 'Each player at each step of each quest. Steps are numbered from 1.';

CREATE OR REPLACE VIEW tollgate.goal_periods WITH (security_invoker) AS
SELECT world, player, goal, DATE '1970-01-01' + period AS period, completed, coalesce(steps_done, 0) AS steps_done,
       coalesce(count, 0) AS count, ARRAY(SELECT DATE '1970-01-01' + day FROM unnest(days) AS day ORDER BY 1) AS days
FROM tollgate_store.tallies;
COMMENT ON VIEW tollgate.goal_periods IS
    'How far each player came with each goal in each period that they had a part in. count is in the step after steps_done, and a streak has days in its place.';

CREATE OR REPLACE VIEW tollgate.goal_completions WITH (security_invoker) AS
SELECT world, player, at, data ->> 'goal' AS goal, ltrim(data ->> 'period', '+')::date AS period, cause, id, position, received_at
FROM tollgate_store.events
WHERE type = 'goal.completed';
COMMENT ON VIEW tollgate.goal_completions IS 'Each time that a player completed a goal or a quest. Its reward has the same cause.';

CREATE OR REPLACE VIEW tollgate.loot_draws WITH (security_invoker) AS
SELECT world, player, at, data ->> 'table' AS loot_table, data ->> 'entry' AS entry, (data ->> 'draw')::bigint AS draw,
       (data ->> 'misses')::bigint AS misses, data @> '{"pity": true}' AS pity, cause, id, position, received_at
FROM tollgate_store.events
WHERE type = 'loot.drawn';
COMMENT ON VIEW tollgate.loot_draws IS 'Each draw from a loot table. misses is the player''s draws since their last rare one.';

CREATE OR REPLACE VIEW tollgate.player_loot WITH (security_invoker) AS
SELECT world, player, entries.name AS loot_table, coalesce(draw, 0) AS draws,
       CASE WHEN definition ? 'pity' THEN greatest((definition ->> 'pity')::bigint - coalesce(misses, 0), 1) END AS rare_within
FROM tollgate_store.players
JOIN tollgate_store.entries USING (world)
LEFT JOIN LATERAL (SELECT draw, misses FROM tollgate.loot_draws
                   WHERE (player, world, loot_table) = (players.player, players.world, entries.name)
                   ORDER BY position DESC LIMIT 1) AS latest ON true
WHERE section = 'loot';
COMMENT ON VIEW tollgate.player_loot IS
    'Each player at each loot table. A rare entry comes within rare_within more draws, which is null for a table with no pity count.';
