ON CONFLICT (world, quarter, profession, currency, sim) DO UPDATE
SET actions     = held.actions + excluded.actions,
    net         = held.net + excluded.net,
    tax         = held.tax + excluded.tax,
    xp          = held.xp + excluded.xp,
    cut         = held.cut + excluded.cut,
    pattern     = held.pattern + excluded.pattern,
    diminishing = held.diminishing + excluded.diminishing,
    hoarding    = held.hoarding + excluded.hoarding
