-- The derived events, other than payouts, that may be sources: those of the event $2, or of the player $3 from $4 to $5.
WITH granted AS MATERIALIZED (
    -- A transaction is one player's event, and may grant to another.
    SELECT cause, position FROM tollgate_store.moves
    WHERE world = $1 AND to_owner = $3 AND to_kind = 'player' AND from_kind = 'system' AND starts_with(from_owner, 'grant:')
    UNION
    SELECT cause, position FROM tollgate_store.item_moves
    WHERE world = $1 AND to_owner = $3 AND to_kind = 'player' AND from_kind = 'system' AND starts_with(from_owner, 'grant:')
), stored AS MATERIALIZED (
    SELECT position, at, received_at, player, cause, cause_type, type, data
    FROM (SELECT * FROM tollgate_store.events WHERE cause = $2
          UNION ALL
          SELECT * FROM tollgate_store.events WHERE player = $3
          UNION ALL
          SELECT events.* FROM granted JOIN tollgate_store.events USING (cause, position)
          WHERE type = 'transaction.applied' AND player <> $3) AS named
    WHERE world = $1
      AND type IN ('coins.moved', 'goods.moved', 'transaction.applied', 'trade.made', 'item.purchased', 'item.sold',
                   'company.opened', 'coins.recovered', 'goods.recovered')
      AND cause_type NOT IN ('reversal.ordered', 'reversal.undone', 'clawback.ordered')
), imported AS (
    -- An imported balance has a move, and no row in `events`.
    SELECT moves.position, moves.at, moves.received_at, to_owner, cause, 'player.imported', 'coins.moved',
           jsonb_build_object('from', jsonb_build_object('kind', from_kind, 'owner', from_owner),
                              'to', jsonb_build_object('kind', to_kind, 'owner', to_owner),
                              'currency', currency, 'amount', amount::text, 'reason', reason)
    FROM tollgate_store.moves
    WHERE world = $1 AND from_owner || '' = 'opening' AND from_kind = 'system' AND reason = 'import'
      AND to_owner = ANY (ARRAY(SELECT player FROM tollgate_store.inputs WHERE (world, id, type) = ($1, $2, 'player.imported')) || $3::text)
      AND cause = coalesce($2, cause)
)
-- The tracer needs only that no two have the same id.
SELECT position, extract(epoch FROM received_at) AS received_at, cause_type AS input_type,
       json_build_object('id', lpad(to_hex(position), 32, '0')::uuid, 'world', $1::text, 'type', type,
                         'at', '2000-01-01T00:00:00Z', 'player', player, 'cause', cause, 'data', data)::text AS event
FROM (SELECT * FROM stored UNION ALL SELECT * FROM imported) AS derived
WHERE at >= coalesce($4::text::timestamptz, '-infinity') AND at < coalesce($5::text::timestamptz, 'infinity')
ORDER BY position
LIMIT $6
