-- The tables hold a reason code and its arguments, and the views make the sentence, so that it can be reworded.
-- tollgate_store.sentence is generated from the templates that the services use: see src/sentences.rs.

-- Events of version 0.1 have a stored sentence, and keep it.
CREATE OR REPLACE FUNCTION tollgate_store.message(type text, data jsonb) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE
RETURN coalesce(data ->> 'message', tollgate_store.sentence(type, data));

-- An event's data as games get it: with its `message`, if it has one.
CREATE OR REPLACE FUNCTION tollgate_store.in_words(type text, data jsonb) RETURNS jsonb
LANGUAGE sql STABLE PARALLEL SAFE
RETURN CASE WHEN data ? 'args'
            THEN data || jsonb_strip_nulls(jsonb_build_object('message', tollgate_store.message(type, data)))
            ELSE data END;
