ON CONFLICT (player, world, skill) DO UPDATE
SET xp = held.xp + excluded.xp, level = coalesce(excluded.level, held.level)
