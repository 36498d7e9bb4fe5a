UPDATE worlds SET edition = batch.edition
FROM batch
WHERE worlds.world = batch.world
