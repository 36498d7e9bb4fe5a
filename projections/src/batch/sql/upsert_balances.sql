INSERT INTO balances AS held
SELECT * FROM unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::numeric[])
ON CONFLICT (owner, world, kind, currency) DO UPDATE SET balance = held.balance + excluded.balance
