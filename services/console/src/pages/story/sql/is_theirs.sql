-- Whether a move is from or to the wallet, the escrow or the debt of the player $2.
((from_owner = $2 AND from_kind IN ('player', 'escrow')) OR (from_owner = 'debt:' || $2 AND from_kind = 'system')
 OR (to_owner = $2 AND to_kind IN ('player', 'escrow')) OR (to_owner = 'debt:' || $2 AND to_kind = 'system'))
