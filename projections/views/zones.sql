-- The last of some instants at which Postgres's zone has another offset than the one given, in seconds. It is
-- -infinity if there is none, and null if Postgres does not know the zone. See src/zones.rs.
CREATE OR REPLACE FUNCTION tollgate_store.wrong_until(zone text, instants timestamptz[], offsets integer[])
RETURNS timestamptz LANGUAGE plpgsql STABLE AS $$
BEGIN
    PERFORM now() AT TIME ZONE zone;
    RETURN (SELECT coalesce(max(instant), '-infinity') FROM unnest(instants, offsets) AS sample (instant, seconds)
            WHERE (instant AT TIME ZONE zone) - (instant AT TIME ZONE 'UTC') <> make_interval(secs => seconds));
EXCEPTION WHEN invalid_parameter_value THEN
    RETURN NULL;
END
$$;
