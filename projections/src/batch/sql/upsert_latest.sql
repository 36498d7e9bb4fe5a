-- `ids` has one id on each line, which is safe because no id holds a control character.
INSERT INTO latest AS held (world, inputs, ids)
SELECT world, inputs, string_to_array(ids, E'\n') FROM batch
ON CONFLICT (world) DO UPDATE
SET inputs = held.inputs + excluded.inputs,
    ids    = (held.ids || excluded.ids)[cardinality(held.ids || excluded.ids) - (SELECT max(max_ids) FROM batch) + 1:]
