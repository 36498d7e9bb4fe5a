-- What a player's history and an event's page look up.

-- A projector takes this lock first, so none is half way through a batch.
LOCK tollgate_store.cursors;

-- The key that sent the input behind each row. An action has no row in `inputs` to say so.
-- These are filled when the rows are made again.
ALTER TABLE tollgate_store.payouts ADD key text;
ALTER TABLE tollgate_store.events ADD key text;
ALTER TABLE tollgate_store.town_events ADD key text;

-- A paid action has no row in any of these, so paying is no slower.
CREATE INDEX ON tollgate_store.inputs (id);
CREATE INDEX ON tollgate_store.inputs ((data ->> 'player')) WHERE type = 'player.erased';
CREATE INDEX ON tollgate_store.town_events (player);
CREATE INDEX ON tollgate_store.events ((data ->> 'event')) WHERE type IN ('reversal.applied', 'reversal.lifted');
