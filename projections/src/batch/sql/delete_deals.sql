-- Each is looked up by itself, as in update_orders.sql: this table is often empty when it is analyzed.
DELETE FROM deals
WHERE ctid = ANY (ARRAY(SELECT (SELECT ctid FROM deals WHERE (id, world, kind) = (batch.id, batch.world, batch.kind)) FROM batch))
