INSERT INTO town_stock AS held
SELECT * FROM unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::text[], $6::bigint[])
ON CONFLICT (world, town, kind, owner, item) DO UPDATE SET count = held.count + excluded.count
