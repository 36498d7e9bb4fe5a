ON CONFLICT (owner, world, kind, currency) DO UPDATE
SET balance = held.balance + excluded.balance, owed = held.owed + excluded.owed, debt = held.debt + excluded.debt
