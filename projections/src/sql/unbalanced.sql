SELECT world, 'the sum of all ' || currency, 'balance', '0', sum(balance)::text
FROM tollgate.balances GROUP BY world, currency HAVING sum(balance) <> 0
UNION ALL
SELECT world, 'the sum of all ' || item, 'count', '0', sum(count)::text
FROM tollgate.inventories GROUP BY world, item HAVING sum(count) <> 0
UNION ALL
-- An instance has one row, and so one holder. Its moves must leave it there, and nowhere else.
SELECT world, format('the instance %s with %s %s', to_json(instance), kind, to_json(owner)), 'count',
       coalesce(held, 0)::text, coalesce(moved, 0)::text
FROM (SELECT world, instance, kind, owner, 1 AS held FROM tollgate.instances) AS listed
FULL JOIN (SELECT world, instance, kind, owner, sum(count) AS moved FROM tollgate.item_ledger
           WHERE instance IS NOT NULL AND kind <> 'system' GROUP BY 1, 2, 3, 4) AS counted
    USING (world, instance, kind, owner)
WHERE coalesce(held, 0) <> coalesce(moved, 0)
