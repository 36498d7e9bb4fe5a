-- A player is new for a week from their first event, and before it.
INSERT INTO newcomer_gifts AS held (world, newcomer, other, currency, gave, got, first_at, last_at)
SELECT world, player, other, currency, sum(gave), sum(got), min(at), max(at)
FROM batch
WHERE at < coalesce((SELECT first_seen FROM players WHERE (player, world) = (batch.player, batch.world)), first_seen, at)
           + interval '168 hours'
GROUP BY 1, 2, 3, 4
ON CONFLICT (world, other, currency, newcomer) DO UPDATE
SET gave     = held.gave + excluded.gave,
    got      = held.got + excluded.got,
    first_at = least(held.first_at, excluded.first_at),
    last_at  = greatest(held.last_at, excluded.last_at)
