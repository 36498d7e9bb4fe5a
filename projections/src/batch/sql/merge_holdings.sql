ON CONFLICT (player, world, kind, profession, name) DO UPDATE SET level = excluded.level, until = excluded.until
