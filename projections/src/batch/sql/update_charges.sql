MERGE INTO charges USING batch ON (charges.id, charges.world) = (batch.id, batch.world)
WHEN MATCHED AND (charges.stopped OR batch.stopped) AND batch.arrears = 0 THEN DELETE
WHEN MATCHED THEN UPDATE SET arrears = batch.arrears, stopped = charges.stopped OR batch.stopped
