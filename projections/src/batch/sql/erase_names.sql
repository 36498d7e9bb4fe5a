UPDATE players SET name = NULL
FROM batch
WHERE (players.player, players.world) = (batch.player, batch.world)
