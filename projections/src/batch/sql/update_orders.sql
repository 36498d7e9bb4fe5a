UPDATE orders SET unfilled = batch.unfilled, status = batch.status, closed_at = batch.closed_at
FROM batch
WHERE (orders.id, orders.world, orders.status) = (batch.id, batch.world, 'open')
