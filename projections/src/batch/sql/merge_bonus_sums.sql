ON CONFLICT (world, quarter, bonus, currency, sim) DO UPDATE
SET actions = held.actions + excluded.actions, coins = held.coins + excluded.coins, xp = held.xp + excluded.xp
