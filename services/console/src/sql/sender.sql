-- What was sent with the input $2. The results of its follow-ups have the same cause, and no server or meta.
SELECT at, server, jsonb_pretty(coalesce(meta, shared_meta(world, kept_for, meta_at))) AS meta
FROM (SELECT world, cause, at, server, meta, NULL AS kept_for, NULL::bigint AS meta_at, NULL AS cause_type FROM payouts
      UNION ALL SELECT world, cause, at, server, meta, 'events', meta_at, cause_type FROM events
      UNION ALL SELECT world, cause, at, server, meta, NULL, NULL, NULL FROM imports
      UNION ALL SELECT world, cause, at, server, meta, 'town_events', meta_at, cause_type FROM town_events) AS caused
WHERE world = $1 AND cause = $2
ORDER BY at DESC, cause_type IS NOT DISTINCT FROM 'follow_up.arrived'
LIMIT 1
