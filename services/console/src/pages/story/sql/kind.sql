-- An entry's kind, from its own `type` and that of the `request` behind it.
CASE WHEN type = 'payout.issued' THEN 'payout'
     WHEN type = 'payout.skipped' THEN 'skip'
     WHEN type = 'request.refused' THEN 'refusal'
     WHEN source = 2 THEN 'town'
     WHEN request = 'night.ended' THEN 'night'
     WHEN request IN ('reversal.ordered', 'reversal.undone', 'clawback.ordered', 'player.frozen', 'player.unfrozen',
                      'player.banned', 'player.unbanned', 'player.erased', 'xp.granted') THEN 'staff'
     WHEN request IN ('coins.granted', 'transaction.requested')
          AND cause = ANY (ARRAY(SELECT id FROM inputs WHERE (player, world) = ($2, $1) AND staff IS NOT NULL)) THEN 'staff'
     WHEN request IN ('coins.granted', 'player.imported') THEN 'grant'
     WHEN request IN ('coins.transferred', 'transaction.requested') THEN 'transfer'
     WHEN request IN ('coins.spent', 'shop.ordered', 'sale.requested') THEN 'shop'
     WHEN split_part(type, '.', 1) IN ('trade', 'offer', 'order', 'auction', 'bid', 'hold', 'delivery') THEN 'trade'
     ELSE 'other' END
