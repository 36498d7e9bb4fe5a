-- What a trace looks up.

-- A projector takes this lock first, so none is half way through a batch.
LOCK tollgate_store.cursors;

-- A paid action has no row in either of these, and nor has what it finds.
CREATE INDEX ON tollgate_store.payouts (player) WHERE net < 0;
CREATE INDEX ON tollgate_store.item_moves (to_owner)
WHERE from_kind <> 'system' OR reason IN ('sale', 'reversal', 'restored', 'clawback');

-- An item's last prices before an event.
CREATE INDEX ON tollgate_store.trades (item, world, currency, position);
