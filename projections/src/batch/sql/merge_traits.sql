ON CONFLICT (player, world, profession, trait) DO UPDATE SET points = held.points + excluded.points
