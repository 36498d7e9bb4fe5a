UPDATE worlds SET closed_at = batch.closed_at
FROM batch
WHERE worlds.world = batch.world
