-- The `meta` that an event's `meta_at` names. It is strict, so a row with none costs no look-up.
CREATE OR REPLACE FUNCTION tollgate_store.shared_meta(in_world text, in_table text, meta_at bigint) RETURNS jsonb
LANGUAGE sql STABLE STRICT PARALLEL SAFE
RETURN (SELECT meta FROM tollgate_store.metas
        WHERE (world, kept_for, position) = (in_world, in_table, meta_at));
