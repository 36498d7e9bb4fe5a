-- Items, and who holds them. Where a view has two branches, that is so that a filter on `player` reaches an index.

CREATE OR REPLACE VIEW tollgate.inventories WITH (security_invoker) AS
SELECT world, kind, owner, item, count, owner AS player
FROM tollgate_store.inventories WHERE count <> 0 AND kind IN ('player', 'escrow')
UNION ALL
SELECT world, kind, owner, item, count, NULL
FROM tollgate_store.inventories WHERE count <> 0 AND kind NOT IN ('player', 'escrow');
COMMENT ON VIEW tollgate.inventories IS
    'What every account holds. For each world and item the counts sum to zero, and only system accounts are below it.';

CREATE OR REPLACE VIEW tollgate.items WITH (security_invoker) AS
SELECT world, name AS item, definition ->> 'name' AS name, definition,
       (SELECT coalesce(sum(count), 0)::bigint FROM tollgate_store.inventories AS held
        WHERE (held.item, held.world) = (entries.name, entries.world) AND kind <> 'system') AS supply
FROM tollgate_store.entries
WHERE section = 'items';
COMMENT ON VIEW tollgate.items IS 'Each item of the current book. supply is what players, groups and escrow hold.';

CREATE OR REPLACE VIEW tollgate.item_ledger WITH (security_invoker) AS
SELECT world, at, cause, from_kind AS kind, from_owner AS owner, item, -count AS count, instance, reason,
       position, leg, received_at
FROM tollgate_store.item_moves
UNION ALL
SELECT world, at, cause, to_kind, to_owner, item, count, instance, reason, position, leg, received_at
FROM tollgate_store.item_moves;
COMMENT ON VIEW tollgate.item_ledger IS
    'A signed row for each side of each move of items. An account''s rows sum to its count in inventories.';

CREATE OR REPLACE VIEW tollgate.instances WITH (security_invoker) AS
SELECT world, instance, item, kind, owner, owner AS player, properties, made_at
FROM tollgate_store.instances WHERE kind IN ('player', 'escrow')
UNION ALL
SELECT world, instance, item, kind, owner, NULL, properties, made_at
FROM tollgate_store.instances WHERE kind NOT IN ('player', 'escrow', 'system');
COMMENT ON VIEW tollgate.instances IS 'Each unique item that exists, with the account that holds it.';

CREATE OR REPLACE VIEW tollgate.instance_owners WITH (security_invoker) AS
SELECT world, instance, item, taker_kind AS kind, to_owner AS owner, at, cause, reason, position, leg, received_at
FROM tollgate_store.item_moves
CROSS JOIN LATERAL (SELECT CASE from_kind WHEN 'escrow' THEN 'player' ELSE from_kind END AS giver_kind,
                           CASE to_kind WHEN 'escrow' THEN 'player' ELSE to_kind END AS taker_kind) AS kinds
WHERE instance IS NOT NULL AND (giver_kind, from_owner) <> (taker_kind, to_owner);
COMMENT ON VIEW tollgate.instance_owners IS
    'Each time that an instance got an owner. What is in escrow is still its player''s, and a system account is its end.';

CREATE OR REPLACE VIEW tollgate.grants WITH (security_invoker) AS
SELECT given.world, given.at, key, from_owner AS account, to_kind AS kind, to_owner AS owner, currency, item, amount,
       reason, cause, given.position, given.received_at
FROM (SELECT world, at, cause, from_kind, from_owner, to_kind, to_owner, currency, NULL AS item, amount, reason,
             position, received_at
      FROM tollgate_store.moves
      UNION ALL
      SELECT world, at, cause, from_kind, from_owner, to_kind, to_owner, NULL, item, count, reason, position, received_at
      FROM tollgate_store.item_moves) AS given
JOIN tollgate_store.inputs ON (inputs.world, inputs.id, inputs.received_at) = (given.world, cause, given.received_at)
WHERE from_kind = 'system' AND from_owner LIKE 'grant:%';
COMMENT ON VIEW tollgate.grants IS
    'Each amount of a currency or an item that a grant or a transaction made, with the key that sent it.';
