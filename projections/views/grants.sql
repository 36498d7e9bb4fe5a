-- Gives analysts the views that are new. A replaced view keeps its grants, and a right that was revoked stays revoked.

DO $$
DECLARE
    new_view regclass;
    analyst name;
BEGIN
    -- Only a view that runs with its reader's rights limits the reader to their worlds.
    FOR new_view IN SELECT oid FROM pg_class
                    WHERE relnamespace = 'tollgate'::regnamespace AND relkind = 'v' AND relacl IS NULL
                      AND 'security_invoker=true' = ANY (reloptions) AND pg_has_role(relowner, 'USAGE') LOOP
        FOR analyst IN SELECT rolname FROM tollgate_store.analysts JOIN pg_roles ON rolname = role
                       WHERE has_table_privilege(pg_roles.oid, 'tollgate.worlds', 'SELECT') LOOP
            EXECUTE format('GRANT SELECT ON %s TO %I', new_view, analyst);
        END LOOP;
    END LOOP;
END
$$;
