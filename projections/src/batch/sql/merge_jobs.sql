ON CONFLICT (player, world, profession) DO UPDATE
SET xp           = held.xp + excluded.xp,
    trait_points = held.trait_points + excluded.trait_points,
    rank         = coalesce(excluded.rank, held.rank),
    mastery      = coalesce(excluded.mastery, held.mastery),
    employer     = coalesce(excluded.employer, held.employer),
    slotted_at   = coalesce(excluded.slotted_at, held.slotted_at)
