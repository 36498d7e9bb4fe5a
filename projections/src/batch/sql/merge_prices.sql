ON CONFLICT (item, world, currency, quarter) DO UPDATE
SET first_at = least(held.first_at, excluded.first_at),
    last_at  = greatest(held.last_at, excluded.last_at),
    trades   = held.trades + excluded.trades,
    volume   = held.volume + excluded.volume,
    total    = held.total + excluded.total,
    open     = CASE WHEN excluded.first_at < held.first_at THEN excluded.open ELSE held.open END,
    high     = greatest(held.high, excluded.high),
    low      = least(held.low, excluded.low),
    close    = CASE WHEN excluded.last_at >= held.last_at THEN excluded.close ELSE held.close END
