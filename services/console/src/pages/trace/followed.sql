-- The events that stand reversed for the players $2 or by the corrections $3, and that an order may have followed since
-- the first source, which $4 caused.
WITH orders AS MATERIALIZED (
    SELECT data #>> '{terms,event}' AS event, data #>> '{terms,player}' AS player FROM tollgate_store.inputs
    WHERE world = $1 AND staff IS NOT NULL AND type = 'correction.ordered' AND data #>> '{terms,follow}' = 'true'
      AND received_at >= coalesce((SELECT received_at FROM tollgate_store.payouts WHERE (world, cause) = ($1, $4)
                                   UNION ALL
                                   SELECT received_at FROM tollgate_store.events WHERE (world, cause) = ($1, $4)
                                   ORDER BY 1 LIMIT 1), '-infinity')
)
SELECT DISTINCT data ->> 'input' AS event
FROM tollgate_store.events AS own
WHERE EXISTS (SELECT FROM orders)
  AND world = $1 AND type = 'reversal.applied' AND (player = ANY ($2) OR cause = ANY ($3))
  AND EXISTS (SELECT FROM orders
              WHERE (orders.event IS NULL OR orders.event IN (data ->> 'input', data ->> 'event'))
                AND (orders.player IS NULL OR orders.player = ANY ($2)))
  AND NOT EXISTS (SELECT FROM tollgate_store.events AS later
                  WHERE later.type = 'reversal.lifted' AND later.world = $1
                    AND later.data ->> 'event' = own.data ->> 'event' AND later.position > own.position)
