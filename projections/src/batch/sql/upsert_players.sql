INSERT INTO players AS held
SELECT * FROM unnest($1::text[], $2::text[], $3::timestamptz[], $4::timestamptz[], $5::text[], $6::boolean[],
                     $7::boolean[], $8::bigint[], $9::numeric[], $10::bigint[], $11::bigint[],
                     $12::bigint[], $13::bigint[], $14::bigint[], $15::bigint[], $16::timestamptz[])
ON CONFLICT (player, world) DO UPDATE
SET last_seen     = greatest(held.last_seen, excluded.last_seen),
    name          = coalesce(excluded.name, held.name),
    sim           = coalesce(excluded.sim, held.sim),
    clocked_in    = coalesce(excluded.clocked_in, held.clocked_in),
    energy        = coalesce(excluded.energy, held.energy),
    energy_as_of  = coalesce(excluded.energy_as_of, held.energy_as_of),
    sleep_points  = coalesce(excluded.sleep_points, held.sleep_points),
    reveal_tokens = held.reveal_tokens + excluded.reveal_tokens,
    actions       = held.actions + excluded.actions,
    afk           = held.afk + excluded.afk,
    placed        = held.placed + excluded.placed,
    same_block    = held.same_block + excluded.same_block,
    acted_at      = greatest(held.acted_at, excluded.acted_at)
