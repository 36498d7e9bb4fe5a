INSERT INTO income AS held
SELECT * FROM unnest($1::text[], $2::timestamptz[], $3::text[], $4::text[], $5::boolean[], $6::bigint[],
                     $7::text[]::numeric[], $8::text[]::numeric[], $9::text[]::numeric[], $10::text[]::numeric[],
                     $11::text[]::numeric[], $12::text[]::numeric[], $13::text[]::numeric[])
ON CONFLICT (world, quarter, profession, currency, sim) DO UPDATE
SET actions     = held.actions + excluded.actions,
    net         = held.net + excluded.net,
    tax         = held.tax + excluded.tax,
    xp          = held.xp + excluded.xp,
    cut         = held.cut + excluded.cut,
    pattern     = held.pattern + excluded.pattern,
    diminishing = held.diminishing + excluded.diminishing,
    hoarding    = held.hoarding + excluded.hoarding
