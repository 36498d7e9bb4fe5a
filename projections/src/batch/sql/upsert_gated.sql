WITH skip AS (
    SELECT * FROM unnest($1::text[], $2::timestamptz[], $3::text[], $4::boolean[], $5::text[], $6::text[], $7::bigint[], $8::bigint[])
        AS skip (world, quarter, player, sim, reason, action, version, actions)
), books AS MATERIALIZED (
    SELECT world, version, book::jsonb FROM rule_books WHERE (world, version) IN (SELECT world, version FROM skip)
)
INSERT INTO gated AS held
SELECT world, quarter, reason, book #>> '{payout,currency}', coalesce(skip.sim, sims.sim, false), sum(skip.actions),
       coalesce(sum(skip.actions * (book #>> ARRAY['tiers', entry ->> 'tier'])::numeric)
                    FILTER (WHERE (book #>> ARRAY['professions', entry ->> 'profession', 'earns_coins'])::boolean), 0)
FROM skip
JOIN books USING (world, version)
LEFT JOIN (SELECT player, world, sim FROM players WHERE sim) AS sims USING (player, world)
CROSS JOIN LATERAL (SELECT book #> ARRAY['actions', action] AS entry) AS catalogue
GROUP BY 1, 2, 3, 4, 5
ON CONFLICT (world, quarter, reason, currency, sim) DO UPDATE
SET actions = held.actions + excluded.actions, base = held.base + excluded.base
