-- An id holds no control character, so a line break can part them.
INSERT INTO latest AS held
SELECT world, inputs, string_to_array(ids, E'\n') FROM unnest($1::text[], $2::bigint[], $3::text[]) AS batch (world, inputs, ids)
ON CONFLICT (world) DO UPDATE
SET inputs = held.inputs + excluded.inputs,
    ids    = (held.ids || excluded.ids)[cardinality(held.ids || excluded.ids) - ($4::integer[])[1] + 1:]
