UPDATE players SET name = NULL
FROM unnest($1::text[], $2::text[]) AS erased (world, player)
WHERE (players.player, players.world) = (erased.player, erased.world)
