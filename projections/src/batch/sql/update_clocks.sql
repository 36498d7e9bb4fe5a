UPDATE worlds
SET struck_at = batch.struck_at, day = coalesce(batch.day, worlds.day),
    night_position = coalesce(batch.night_position, worlds.night_position)
FROM batch
WHERE worlds.world = batch.world
