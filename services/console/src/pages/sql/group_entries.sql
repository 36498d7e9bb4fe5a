-- The group $2's moves of money and items. The view `ledger` would also read every payout, and none pays a group.
SELECT at, cause, reason, currency AS asset, -amount AS amount, position, leg
FROM moves WHERE (world, from_kind, from_owner) = ($1, 'group', $2)
UNION ALL
SELECT at, cause, reason, currency, amount, position, leg
FROM moves WHERE (world, to_kind, to_owner) = ($1, 'group', $2)
UNION ALL
SELECT at, cause, reason, item, count, position, leg
FROM tollgate.item_ledger WHERE (world, kind, owner) = ($1, 'group', $2)
ORDER BY position DESC, leg DESC, asset
