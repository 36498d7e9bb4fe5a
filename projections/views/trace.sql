-- Who gave coins to whom.

CREATE OR REPLACE VIEW tollgate.transfers WITH (security_invoker) AS
SELECT world, at, cause, from_owner AS giver, to_owner AS taker, currency, amount, reason
FROM tollgate_store.moves
WHERE from_kind IN ('player', 'escrow', 'group') AND to_kind IN ('player', 'escrow', 'group')
  -- A group may have the id of a player.
  AND (from_owner <> to_owner OR (from_kind = 'group') <> (to_kind = 'group'));
COMMENT ON VIEW tollgate.transfers IS
    'Each move of coins between two players or groups. Escrow is its player''s, so a trade goes from the buyer to the seller.';
