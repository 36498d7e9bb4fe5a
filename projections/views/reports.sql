-- Reports. Each has `sim`, so that simulated players can be left out.

CREATE OR REPLACE VIEW tollgate.income_by_hour WITH (security_invoker) AS
SELECT world, date_trunc('hour', quarter AT TIME ZONE sql_zone) AS local_hour, profession, income.currency, sim,
       sum(actions)::bigint AS actions, trim_scale(sum(net + tax)) AS gross, trim_scale(sum(tax)) AS tax,
       trim_scale(sum(net)) AS net, trim_scale(sum(xp)) AS xp, trim_scale(sum(reversed)) AS reversed
FROM tollgate_store.income
JOIN tollgate_store.worlds USING (world)
GROUP BY 1, 2, 3, 4, 5;
COMMENT ON VIEW tollgate.income_by_hour IS
    'Payouts by profession and by hour of the world''s own time zone. reversed is the part of net that has been clawed back since.';

CREATE OR REPLACE VIEW tollgate.damper_costs WITH (security_invoker) AS
SELECT world, (quarter AT TIME ZONE sql_zone)::date AS day, damper, income.currency, sim, trim_scale(sum(cost)) AS cost
FROM tollgate_store.income
JOIN tollgate_store.worlds USING (world)
CROSS JOIN LATERAL (VALUES ('pattern', pattern), ('diminishing', diminishing), ('hoarding', hoarding), ('caps', cut))
    AS each (damper, cost)
GROUP BY 1, 2, 3, 4, 5;
COMMENT ON VIEW tollgate.damper_costs IS
    'How much more would have been paid with that one damper off and every other factor the same, before any earning cap.';

CREATE OR REPLACE VIEW tollgate.gate_savings WITH (security_invoker) AS
SELECT world, (quarter AT TIME ZONE sql_zone)::date AS day, reason, gated.currency, sim,
       sum(actions)::bigint AS actions, trim_scale(sum(base)) AS base
FROM tollgate_store.gated
JOIN tollgate_store.worlds USING (world)
GROUP BY 1, 2, 3, 4, 5;
COMMENT ON VIEW tollgate.gate_savings IS
    'Actions skipped as afk, placed_block, reused_block, already_explored or block_cooldown, and their base pay. No step was run for them.';
