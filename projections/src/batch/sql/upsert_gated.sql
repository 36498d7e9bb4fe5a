INSERT INTO gated AS held (world, quarter, reason, currency, sim, actions, base)
WITH books AS MATERIALIZED (
    SELECT world, version, book::jsonb FROM rule_books WHERE (world, version) IN (SELECT world, version FROM batch)
)
SELECT world, quarter, reason, coalesce(entry ->> 'currency', book #>> '{payout,currency}'),
       coalesce(batch.sim, sims.sim, false), sum(batch.actions),
       coalesce(sum(batch.units * trim_scale(trunc(price * coalesce((job ->> 'pay_factor')::numeric, 1), 6)))
                    FILTER (WHERE (job ->> 'earns_coins')::boolean), 0)
FROM batch
JOIN books USING (world, version)
LEFT JOIN (SELECT player, world, sim FROM players WHERE sim) AS sims USING (player, world)
CROSS JOIN LATERAL (SELECT book #> ARRAY['actions', action] AS entry) AS catalogue
CROSS JOIN LATERAL (SELECT book #> ARRAY['professions', entry ->> 'profession'] AS job,
                           coalesce(entry ->> 'pay', book #>> ARRAY['tiers', entry ->> 'tier'])::numeric AS price) AS terms
GROUP BY 1, 2, 3, 4, 5
ON CONFLICT (world, quarter, reason, currency, sim) DO UPDATE
SET actions = held.actions + excluded.actions, base = held.base + excluded.base
