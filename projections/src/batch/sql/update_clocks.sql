UPDATE worlds
SET struck_at = struck.at, day = coalesce(struck.day, worlds.day)
FROM unnest($1::text[], $2::timestamptz[], $3::integer[]) AS struck (world, at, day)
WHERE worlds.world = struck.world
