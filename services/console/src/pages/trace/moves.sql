-- The moves of the accounts $2 from the position $3 on, but for those that cannot matter to a trace: within one
-- player's escrow, and out of faucets. $4 has those of them whose traced wages a company may still hold.
-- $6 has the clock's types, whose moves do not go by the id that a reversal records.
WITH found AS (
    SELECT position, false AS is_item, leg, cause, from_kind, from_owner, to_kind, to_owner,
           currency AS asset, NULL AS instance, amount, reason
    FROM tollgate_store.moves
    WHERE world = $1 AND position >= $3
      AND (from_owner = ANY ($2)
           OR to_owner = ANY ($2) AND (from_kind <> 'system' OR reason IN ('sale', 'reversal', 'restored', 'clawback')))
    UNION ALL
    SELECT position, true, leg, cause, from_kind, from_owner, to_kind, to_owner, item, instance, count, reason
    FROM tollgate_store.item_moves
    WHERE world = $1 AND position >= $3
      AND (from_owner = ANY ($2)
           OR to_owner = ANY ($2) AND (from_kind <> 'system' OR reason IN ('sale', 'reversal', 'restored', 'clawback')))
    UNION ALL
    -- A fine out of a shared wallet is in `moves`.
    SELECT position, false, 0, cause, 'player', player, 'system', 'fine:' || profession, currency, NULL, -net, 'fine'
    FROM tollgate_store.payouts
    WHERE world = $1 AND position >= $3 AND player = ANY ($2) AND net < 0 AND moves <> ''
    UNION ALL
    -- Wages that were taken back name only the company.
    SELECT position, false, 0, cause, 'company', data #>> '{from,owner}', data #>> '{to,kind}', data #>> '{to,owner}',
           data ->> 'currency', NULL, (data ->> 'amount')::numeric, data ->> 'reason'
    FROM tollgate_store.events
    WHERE world = $1 AND position >= $3 AND player = ANY ($4)
      AND type = 'coins.recovered' AND data #>> '{from,kind}' = 'company'
)
SELECT found.position, is_item, leg, found.cause, from_kind, from_owner, to_kind, to_owner, asset, instance,
       amount::text, reason, event.player, event.type AS event_type, event.cause_type AS input_type,
       event.part, event.undone, event.is_of_a_clawback
FROM found
LEFT JOIN LATERAL (
    SELECT own.player, own.type, own.cause_type, undoing.part,
           CASE WHEN NOT coalesce(named.types && $6, false) THEN undoing.input END AS undone,
           'clawback.ordered' = ANY (named.types) AS is_of_a_clawback
    FROM tollgate_store.events AS own
    -- Each comes before the moves that it accounts for. The `+ 0` keeps the search on the index by cause.
    LEFT JOIN LATERAL (
        SELECT data ->> 'event' AS part, data ->> 'input' AS input FROM tollgate_store.events
        WHERE own.type <> 'coins.moved' AND (world, cause) = ($1, found.cause) AND position < found.position
          AND type IN ('reversal.applied', 'reversal.lifted')
        ORDER BY position + 0 DESC LIMIT 1) AS undoing ON true
    CROSS JOIN LATERAL (
        SELECT array_agg(type::text) AS types FROM tollgate_store.inputs WHERE (world, id) = ($1, undoing.input)) AS named
    WHERE found.reason IN ('reversal', 'restored', 'clawback', 'shared')
      AND (own.world, own.cause, own.position) = ($1, found.cause, found.position)
    LIMIT 1) AS event ON true
WHERE NOT ('escrow' IN (from_kind, to_kind) AND from_owner = to_owner AND 'group' NOT IN (from_kind, to_kind))
LIMIT $5
