UPDATE worlds
SET struck_at = batch.struck_at, day = coalesce(batch.day, worlds.day)
FROM batch
WHERE worlds.world = batch.world
