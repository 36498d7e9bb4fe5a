ON CONFLICT (owner, world, kind, currency) DO UPDATE SET balance = held.balance + excluded.balance
