-- The group $2's moves of money and items, each with its other side. The view `ledger` would also read every payout,
-- and none pays a group.
WITH moved AS NOT MATERIALIZED (
    SELECT world, at, cause, reason, currency AS asset, amount, position, leg, from_kind, from_owner, to_kind, to_owner FROM moves
    UNION ALL
    SELECT world, at, cause, reason, item, count, position, leg, from_kind, from_owner, to_kind, to_owner FROM item_moves
)
SELECT at, cause, reason, asset, -amount AS amount, position, leg, to_kind AS kind, to_owner AS owner
FROM moved WHERE (world, from_kind, from_owner) = ($1, 'group', $2)
UNION ALL
SELECT at, cause, reason, asset, amount, position, leg, from_kind, from_owner
FROM moved WHERE (world, to_kind, to_owner) = ($1, 'group', $2)
ORDER BY position DESC, leg DESC, asset
