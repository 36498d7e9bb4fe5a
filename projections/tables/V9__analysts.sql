-- Read-only access that can be limited to worlds. The views run with their reader's rights, and each table under
-- them shows a reader only their worlds. A later migration must call protect() again if it adds a table or a view.

CREATE TABLE tollgate_store.analysts (
    role   name PRIMARY KEY,
    -- Null for every world.
    worlds text[]
);

-- Null for every world, and empty for a role that was never added.
CREATE FUNCTION tollgate_store.readable_worlds() RETURNS text[]
LANGUAGE sql STABLE PARALLEL SAFE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT CASE WHEN role IS NULL THEN '{}' ELSE worlds END
    FROM (SELECT) AS anyone LEFT JOIN tollgate_store.analysts ON role = session_user
$$;

CREATE PROCEDURE tollgate_store.protect() LANGUAGE plpgsql AS $$
DECLARE
    relation regclass;
    analyst name;
BEGIN
    FOR relation IN SELECT oid FROM pg_class WHERE relnamespace = 'tollgate'::regnamespace AND relkind = 'v' LOOP
        EXECUTE format('ALTER VIEW %s SET (security_invoker)', relation);
    END LOOP;
    FOR relation IN SELECT pg_class.oid FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid AND attname = 'world'
                    WHERE relnamespace = 'tollgate_store'::regnamespace AND relkind = 'r' AND NOT relrowsecurity LOOP
        EXECUTE format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY', relation);
        EXECUTE format('CREATE POLICY own_worlds ON %s FOR SELECT
                        USING ((SELECT tollgate_store.readable_worlds()) IS NULL
                               OR world = ANY ((SELECT tollgate_store.readable_worlds())::text[]))', relation);
    END LOOP;
    -- With no USAGE on their schema, the tables can be read only through the views.
    FOR analyst IN SELECT role FROM tollgate_store.analysts JOIN pg_roles ON rolname = role LOOP
        EXECUTE format('GRANT USAGE ON SCHEMA tollgate TO %I', analyst);
        EXECUTE format('GRANT SELECT ON ALL TABLES IN SCHEMA tollgate, tollgate_store TO %I', analyst);
    END LOOP;
END
$$;

CREATE PROCEDURE tollgate.add_analyst(login name, only_worlds text[] DEFAULT NULL) LANGUAGE plpgsql AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = login) THEN
        RAISE 'there is no role %; make it with CREATE ROLE first', quote_ident(login);
    END IF;
    INSERT INTO tollgate_store.analysts VALUES (login, only_worlds) ON CONFLICT (role) DO UPDATE SET worlds = excluded.worlds;
    CALL tollgate_store.protect();
END
$$;
COMMENT ON PROCEDURE tollgate.add_analyst IS 'Lets a role read the views, in these worlds or in all. Call it again to change them.';
REVOKE ALL ON PROCEDURE tollgate.add_analyst, tollgate_store.protect, tollgate_store.adopt_book FROM PUBLIC;

CALL tollgate_store.protect();
