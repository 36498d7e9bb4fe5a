-- What the player $2 holds, has in escrow, and owes after a reversal.
SELECT item, coalesce(sum(count) FILTER (WHERE kind = 'player'), 0) AS held,
       coalesce(sum(count) FILTER (WHERE kind = 'escrow'), 0) AS escrow,
       coalesce(sum(-count) FILTER (WHERE kind = 'system'), 0) AS owed
FROM tollgate.inventories
WHERE world = $1 AND (player = $2 OR (kind, owner) = ('system', 'debt:' || $2))
GROUP BY item
ORDER BY item
