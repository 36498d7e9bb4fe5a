INSERT INTO holdings
SELECT * FROM unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::text[], $6::integer[], $7::timestamptz[])
ON CONFLICT (player, world, kind, profession, name) DO UPDATE SET level = excluded.level, until = excluded.until
