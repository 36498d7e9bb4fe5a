-- What each move did to the wallet, the escrow and the debt of the player $2.
-- A payout that names the player has that move first, and for its `net`. Unpacking each would take several times as long.
SELECT position, 0 AS leg, at, cause, currency, net AS wallet, 0::numeric AS escrow, 0::numeric AS debt,
       split_part(split_part(moves, E'\n', 1), E'\t', 7) AS reason,
       'system' AS other_kind, split_part(moves, E'\t', CASE WHEN net < 0 THEN 4 ELSE 2 END) AS other
FROM payouts
WHERE (player, world) = ($2, $1) AND moves LIKE E'%player\t\t%'
UNION ALL
SELECT position, leg, at, cause, currency,
       amount * (((to_kind, to_owner) = ('player', $2))::integer - ((from_kind, from_owner) = ('player', $2))::integer),
       amount * (((to_kind, to_owner) = ('escrow', $2))::integer - ((from_kind, from_owner) = ('escrow', $2))::integer),
       amount * (((from_kind, from_owner) = ('system', 'debt:' || $2))::integer
                 - ((to_kind, to_owner) = ('system', 'debt:' || $2))::integer),
       reason,
       CASE WHEN is_taken THEN to_kind ELSE from_kind END, CASE WHEN is_taken THEN to_owner ELSE from_owner END
FROM moves
CROSS JOIN LATERAL (SELECT (from_kind, from_owner) IN (('player', $2), ('escrow', $2), ('system', 'debt:' || $2))
                           AND (to_kind, to_owner) <> ('player', $2) AS is_taken) AS side
WHERE world = $1 AND {is_theirs}
