-- What the wallet $2 has had back from its own escrow, and what is there now.
SELECT (SELECT coalesce(sum(amount), 0) FROM moves
        WHERE (world, currency, from_kind, from_owner, to_kind, to_owner) = ($1, $3, 'escrow', $2, 'player', $2)) AS returned,
       balance AS held
FROM balances
WHERE (world, kind, owner, currency) = ($1, 'escrow', $2, $3)
