-- Each order is looked up by itself. Where the statistics say that few are open, a join would be planned as a loop over
-- the whole batch for each one that is.
UPDATE orders SET unfilled = batch.unfilled, status = batch.status, closed_at = batch.closed_at
FROM batch
CROSS JOIN LATERAL (SELECT ctid AS place FROM orders WHERE (id, world, status) = (batch.id, batch.world, 'open') LIMIT 1) AS found
WHERE orders.ctid = place
