-- These are filled when the rows are made again, as projection version 7.

-- A projector takes this lock first, so none is half way through a batch.
LOCK tollgate_store.cursors;

-- What protect() does, for one table. That would also grant again each view that was revoked from an analyst.
CREATE PROCEDURE tollgate_store.protect_table(added text) LANGUAGE plpgsql AS $$
DECLARE
    analyst name;
BEGIN
    EXECUTE format('ALTER TABLE tollgate_store.%I ENABLE ROW LEVEL SECURITY', added);
    EXECUTE format('CREATE POLICY own_worlds ON tollgate_store.%I FOR SELECT
                    USING ((SELECT tollgate_store.readable_worlds()) IS NULL
                           OR world = ANY ((SELECT tollgate_store.readable_worlds())::text[]))', added);
    FOR analyst IN SELECT rolname FROM tollgate_store.analysts JOIN pg_roles ON rolname = role LOOP
        EXECUTE format('GRANT SELECT ON tollgate_store.%I TO %I', added, analyst);
    END LOOP;
END
$$;
REVOKE ALL ON PROCEDURE tollgate_store.protect_table FROM PUBLIC;

-- Null unless staff sent it. It has any `order`, `reason` and `approved_by`.
ALTER TABLE tollgate_store.inputs ADD staff jsonb;
CREATE INDEX ON tollgate_store.inputs (world, position) WHERE staff IS NOT NULL;
CREATE INDEX ON tollgate_store.inputs (world, (staff ->> 'order')) WHERE staff IS NOT NULL;

-- Every leaderboard asks who is banned.
CREATE INDEX ON tollgate_store.inputs (world, player, position) WHERE type IN ('player.banned', 'player.unbanned');
