DELETE FROM holdings
WHERE (player, world, kind, profession, name) IN (SELECT player, world, kind, profession, name FROM batch)
