INSERT INTO town_parts AS held
SELECT * FROM unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::text[]::jsonb[])
ON CONFLICT (world, town, kind, name) DO UPDATE SET data = held.data || excluded.data
