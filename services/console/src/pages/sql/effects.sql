-- All that acts on a player just now, with each effect's value.
SELECT 1 AS place, kind, item AS source, hooks || applied AS effects, until, NULL::bigint AS hits
FROM tollgate.player_buffs WHERE (world, player) = ($1, $2)
UNION ALL
SELECT 2, 'ward', source, jsonb_build_object('damage_taken', factor), until, hits
FROM tollgate.player_wards WHERE (world, player) = ($1, $2)
UNION ALL
SELECT 3, kind, source, boost - 'duration_s', until, NULL
FROM tollgate.player_boosts WHERE (world, player) = ($1, $2)
UNION ALL
SELECT 4, 'perk', perk, modifiers || hooks || applied, NULL, NULL
FROM tollgate.player_perk_effects WHERE (world, player) = ($1, $2)
UNION ALL
SELECT 5, 'achievement', achievement,
       jsonb_strip_nulls(jsonb_build_object('sleep_points', nullif(sleep_points, 0), 'damage', nullif(damage, 0))), NULL, NULL
FROM tollgate.player_achievements WHERE (world, player) = ($1, $2)
ORDER BY place, source
