INSERT INTO income AS held
SELECT * FROM unnest($1::text[], $2::timestamptz[], $3::text[], $4::text[], $5::boolean[], $6::bigint[],
                     $7::numeric[], $8::numeric[], $9::numeric[], $10::numeric[],
                     $11::numeric[], $12::numeric[], $13::numeric[])
ON CONFLICT (world, quarter, profession, currency, sim) DO UPDATE
SET actions     = held.actions + excluded.actions,
    net         = held.net + excluded.net,
    tax         = held.tax + excluded.tax,
    xp          = held.xp + excluded.xp,
    cut         = held.cut + excluded.cut,
    pattern     = held.pattern + excluded.pattern,
    diminishing = held.diminishing + excluded.diminishing,
    hoarding    = held.hoarding + excluded.hoarding
