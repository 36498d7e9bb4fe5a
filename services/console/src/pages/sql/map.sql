SELECT (SELECT data -> 'tiles' FROM town_events WHERE (world, type, data ->> 'town') = ($1, 'town.established', $2)) AS tiles,
       (SELECT book #> '{town,poles}' FROM rule_books WHERE world = $1 ORDER BY version DESC LIMIT 1) AS rules,
       ARRAY(SELECT json_build_object('q', q, 'r', r) FROM tollgate.town_buildings
             WHERE (world, town) = ($1, $2) AND (q, r) <> (0, 0) ORDER BY built_at) AS poles,
       ARRAY(SELECT hex
             FROM (SELECT DISTINCT ON (data -> 'hex') data -> 'hex' AS hex, type FROM town_events
                   WHERE (world, data ->> 'town') = ($1, $2) AND type IN ('relay.corrupted', 'relay.cleared')
                   ORDER BY data -> 'hex', position DESC) AS last
             WHERE type = 'relay.corrupted') AS relays,
       ARRAY(SELECT json_build_array(json_build_object('q', q, 'r', r), sum(size)) FROM tollgate.town_hordes
             WHERE (world, town) = ($1, $2) GROUP BY q, r) AS hordes,
       ARRAY(SELECT json_build_array(json_build_object('q', q, 'r', r), count(*)) FROM tollgate.town_residents
             WHERE (world, town) = ($1, $2) AND alive GROUP BY q, r) AS residents
