-- These are filled when the rows are made again, as projection version 3.

-- A projector takes this lock first, so none is half way through a batch.
LOCK tollgate_store.cursors;

-- An input can cause an event for every player, so a large `meta` is kept once, and its events have `meta_at`.
CREATE TABLE tollgate_store.metas (
    world    text COLLATE "C",
    -- The table of those events, and the position of the first.
    kept_for text COLLATE "C",
    position bigint,
    meta     jsonb NOT NULL,
    PRIMARY KEY (world, kept_for, position)
);
ALTER TABLE tollgate_store.events ADD meta_at bigint;
ALTER TABLE tollgate_store.town_events ADD meta_at bigint;

-- What protect() does, for this table alone. It would also grant again each view that was revoked from an analyst.
ALTER TABLE tollgate_store.metas ENABLE ROW LEVEL SECURITY;
CREATE POLICY own_worlds ON tollgate_store.metas FOR SELECT
USING ((SELECT tollgate_store.readable_worlds()) IS NULL OR world = ANY ((SELECT tollgate_store.readable_worlds())::text[]));
DO $$
DECLARE
    analyst name;
BEGIN
    FOR analyst IN SELECT rolname FROM tollgate_store.analysts JOIN pg_roles ON rolname = role LOOP
        EXECUTE format('GRANT SELECT ON tollgate_store.metas TO %I', analyst);
    END LOOP;
END
$$;

-- The projector's own statements do the work of these.
DROP PROCEDURE tollgate_store.adopt_book;
DROP FUNCTION tollgate_store.zone_or_utc;
