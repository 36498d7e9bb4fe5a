INSERT INTO jobs AS held
SELECT * FROM unnest($1::text[], $2::text[], $3::text[], $4::numeric[], $5::bigint[], $6::text[], $7::text[],
                     $8::text[], $9::bigint[])
ON CONFLICT (player, world, profession) DO UPDATE
SET xp           = held.xp + excluded.xp,
    trait_points = held.trait_points + excluded.trait_points,
    rank         = coalesce(excluded.rank, held.rank),
    mastery      = coalesce(excluded.mastery, held.mastery),
    employer     = coalesce(excluded.employer, held.employer),
    slotted_at   = coalesce(excluded.slotted_at, held.slotted_at)
