ON CONFLICT (player, world) DO UPDATE
SET first_seen    = coalesce(held.first_seen, excluded.first_seen),
    last_seen     = greatest(held.last_seen, excluded.last_seen),
    arrived_at    = CASE WHEN excluded.last_seen IS NULL THEN greatest(held.arrived_at, excluded.arrived_at)
                         ELSE excluded.arrived_at END,
    revoked_at    = greatest(held.revoked_at, excluded.revoked_at),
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
