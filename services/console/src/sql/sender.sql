-- What was sent with the input $2.
SELECT at, server, jsonb_pretty(coalesce(meta, shared_meta(world, kept_for, meta_at))) AS meta
FROM (SELECT world, cause, at, server, meta, NULL AS kept_for, NULL::bigint AS meta_at FROM payouts
      UNION ALL SELECT world, cause, at, server, meta, 'events', meta_at FROM events
      UNION ALL SELECT world, cause, at, server, meta, NULL, NULL FROM imports
      UNION ALL SELECT world, cause, at, server, meta, 'town_events', meta_at FROM town_events) AS caused
WHERE world = $1 AND cause = $2
ORDER BY at DESC
LIMIT 1
