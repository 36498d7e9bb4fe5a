SELECT gauge.*
FROM tollgate.player_gauges,
     LATERAL (VALUES (1, 'energy', 'Energy', energy, max_energy),
                     (2, 'health', 'Health', health, max_health),
                     (3, 'sleep-points', 'Sleep points', sleep_points, max_sleep_points),
                     (4, 'worship-points', 'Worship points', worship_points, max_worship_points),
                     (5, 'run-steps', 'Run steps', run_steps, max_run_steps)) AS gauge (place, id, label, held, most)
WHERE (world, player) = ($1, $2) AND most IS NOT NULL
ORDER BY place
