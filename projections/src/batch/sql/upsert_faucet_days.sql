INSERT INTO faucet_days AS held (world, currency, kind, subject, day, amount, magnitude, received_at)
SELECT world, batch.currency, kind, subject, (quarter AT TIME ZONE sql_zone)::date,
       sum(amount), magnitude(sum(amount)), max(received_at)
FROM batch
JOIN worlds USING (world)
GROUP BY 1, 2, 3, 4, 5
ON CONFLICT (subject, world, kind, currency, day) DO UPDATE
SET amount      = held.amount + excluded.amount,
    magnitude   = magnitude(held.amount + excluded.amount),
    received_at = greatest(held.received_at, excluded.received_at)
