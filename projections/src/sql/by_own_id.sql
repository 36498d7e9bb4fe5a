-- A night is the id that analysts have for a siege, so it stands for the siege too.
SELECT json_build_object('id', id, 'world', world, 'type', type, 'at', at, 'player', player, 'cause', cause, 'data', data)::text
FROM (SELECT * FROM tollgate_store.events WHERE type = 'level.reached' AND id::text = $2
      UNION ALL
      SELECT * FROM tollgate_store.town_events
      WHERE type = 'siege.resolved'
        AND (at, data -> 'town') IN (SELECT at, data -> 'town' FROM tollgate_store.town_events
                                     WHERE world = $1 AND type IN ('siege.resolved', 'night.tallied') AND id::text = $2)) AS derived
WHERE world = $1
