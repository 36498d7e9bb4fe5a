-- The events that have been reversed for the players $2, if one of the corrections $3 is of an order that follows.
SELECT DISTINCT data ->> 'input' AS event
FROM tollgate_store.events
WHERE world = $1 AND type = 'reversal.applied' AND (player = ANY ($2) OR cause = ANY ($3))
  AND EXISTS (SELECT FROM tollgate_store.inputs AS own
              JOIN tollgate_store.inputs AS opening ON (opening.world, opening.id) = ($1, own.staff ->> 'order')
              WHERE own.world = $1 AND own.id = ANY ($3) AND opening.data #>> '{terms,follow}' = 'true')
