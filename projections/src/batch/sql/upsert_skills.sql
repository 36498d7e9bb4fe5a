INSERT INTO skills AS held
SELECT * FROM unnest($1::text[], $2::text[], $3::text[], $4::numeric[], $5::integer[])
ON CONFLICT (player, world, skill) DO UPDATE
SET xp = held.xp + excluded.xp, level = coalesce(excluded.level, held.level)
