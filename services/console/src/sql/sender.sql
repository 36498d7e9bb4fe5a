-- The latest event that was sent with the id $2. An action has no row in `inputs`, so its receipt or its skip stands for it.
-- Other results are a last resort: those of its follow-ups and its strikes have the same cause, and no key, server or meta.
SELECT at, extract(epoch FROM at) AS instant, extract(epoch FROM received_at) AS received_at, type, player, key, server, data,
       nullif(staff, '{}') AS staff,
       jsonb_pretty(coalesce(meta, shared_meta(world, kept_for, meta_at))) AS meta
FROM (SELECT world, id AS cause, at, received_at, type, player, key, server, data, meta, NULL AS kept_for, NULL::bigint AS meta_at,
             0 AS distance, staff
      FROM inputs
      UNION ALL
      SELECT world, cause, at, received_at, 'action.performed', player, key, server, NULL, meta, NULL, NULL, 0, NULL FROM payouts
      UNION ALL
      SELECT world, cause, at, received_at, cause_type, CASE WHEN cause_type = 'action.performed' THEN player END, key, server, NULL,
             meta, 'events', meta_at, CASE type WHEN 'payout.skipped' THEN 0 ELSE 1 END, NULL
      FROM events
      UNION ALL
      SELECT world, cause, at, received_at, cause_type, NULL, key, server, NULL, meta, 'town_events', meta_at, 1, NULL
      FROM town_events) AS sent
WHERE world = $1 AND cause = $2
ORDER BY distance, at DESC
LIMIT 1
