-- These are filled when the rows are made again, as projection version 4.

-- A projector takes this lock first, so none is half way through a batch.
LOCK tollgate_store.cursors;

-- Null for a count of 1, and for no bonus. The names have tabs between them, and no id holds a control character.
ALTER TABLE tollgate_store.payouts ADD count integer, ADD bonuses text;

-- What the world's segments are drawn with.
ALTER TABLE tollgate_store.worlds ADD draw_key bigint;

-- What each bonus added.
CREATE TABLE tollgate_store.bonus_sums (
    world    text COLLATE "C",
    quarter  timestamptz,
    bonus    text COLLATE "C",
    currency text COLLATE "C",
    sim      boolean,
    actions  bigint NOT NULL,
    coins    numeric NOT NULL,
    xp       numeric NOT NULL,
    PRIMARY KEY (world, quarter, bonus, currency, sim)
) WITH (fillfactor = 70);

-- What protect() does, for this table alone. It would also grant again each view that was revoked from an analyst.
ALTER TABLE tollgate_store.bonus_sums ENABLE ROW LEVEL SECURITY;
CREATE POLICY own_worlds ON tollgate_store.bonus_sums FOR SELECT
USING ((SELECT tollgate_store.readable_worlds()) IS NULL OR world = ANY ((SELECT tollgate_store.readable_worlds())::text[]));
DO $$
DECLARE
    analyst name;
BEGIN
    FOR analyst IN SELECT rolname FROM tollgate_store.analysts JOIN pg_roles ON rolname = role LOOP
        EXECUTE format('GRANT SELECT ON tollgate_store.bonus_sums TO %I', analyst);
    END LOOP;
END
$$;
