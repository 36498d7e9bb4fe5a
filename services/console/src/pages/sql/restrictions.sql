-- The ban on the player $2, and their freeze if $3 says that they are frozen.
SELECT true AS is_ban, key, reason, (SELECT max(received_at) FROM inputs WHERE (id, world) = (bans.id, $1)) AS at
FROM tollgate.bans WHERE (world, player) = ($1, $2)
UNION ALL
(SELECT false, key, staff ->> 'reason', received_at FROM inputs
 WHERE $3 AND (player, world, type) = ($2, $1, 'player.frozen') ORDER BY position DESC LIMIT 1)
