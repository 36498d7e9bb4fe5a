-- Who sent the input $2, and what they sent with it.
SELECT CASE WHEN player IS NOT NULL THEN json_build_object('player', player, 'name', name, 'sim', sim) END AS who,
       at, server, jsonb_pretty(meta) AS meta
FROM (SELECT world, cause, player, at, server, meta FROM payouts
      UNION ALL SELECT world, cause, player, at, server, meta FROM events
      UNION ALL SELECT world, cause, player, at, server, meta FROM imports
      UNION ALL SELECT world, cause, player, at, server, meta FROM town_events) AS caused
LEFT JOIN players USING (world, player)
WHERE world = $1 AND cause = $2
ORDER BY at DESC
LIMIT 1
