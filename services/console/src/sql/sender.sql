-- The player $3, who sent the input $2, and what was sent with it.
SELECT CASE WHEN $3::text IS NOT NULL THEN json_build_object('player', $3, 'name', name, 'sim', sim) END AS who,
       at, server, jsonb_pretty(coalesce(meta, shared_meta(caused.world, kept_for, meta_at))) AS meta
FROM (SELECT world, cause, at, server, meta, NULL AS kept_for, NULL::bigint AS meta_at FROM payouts
      UNION ALL SELECT world, cause, at, server, meta, 'events', meta_at FROM events
      UNION ALL SELECT world, cause, at, server, meta, NULL, NULL FROM imports
      UNION ALL SELECT world, cause, at, server, meta, 'town_events', meta_at FROM town_events) AS caused
LEFT JOIN players ON (players.player, players.world) = ($3, $1)
WHERE caused.world = $1 AND cause = $2
ORDER BY at DESC
LIMIT 1
