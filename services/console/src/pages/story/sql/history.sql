-- The $10 newest entries of the player $2 from $3 to $4, of the kinds $5, that come before the place ($6, $7, $8, $9).
-- Positions are counted apart for each `source`: 0 is the inputs, 1 payout's and progression's events, and 2 the towns'.
WITH own AS (
    SELECT at, received_at, source, position, cause, type, request, kind, kept_in, kept_at, NULL AS actor
    FROM (SELECT at, received_at, 1 AS source, position, cause, 'payout.issued' AS type, 'action.performed' AS request,
                 'payouts' AS kept_in, ctid AS kept_at
          FROM payouts WHERE (player, world) = ($2, $1)
          UNION ALL
          SELECT at, received_at, 1, position, cause, type, cause_type, 'events', ctid
          FROM events WHERE (player, world) = ($2, $1)
          UNION ALL
          SELECT at, received_at, 1, position, cause, CASE WHEN bedtime IS NULL THEN 'player.passed_out' ELSE 'player.slept' END,
                 'night.ended', 'nights', ctid
          FROM nights WHERE (player, world) = ($2, $1)
          UNION ALL
          SELECT at, received_at, 1, part.position, cause, type, 'player.imported', 'imports', imports.ctid
          FROM imports, LATERAL (VALUES (skills_position, 'skills.imported'), (jobs_position, 'jobs.imported')) AS part (position, type)
          WHERE (player, world) = ($2, $1) AND part.position IS NOT NULL
          UNION ALL
          SELECT at, received_at, 2, position, cause, type, cause_type, 'town_events', ctid
          FROM town_events WHERE (player, world) = ($2, $1)
          UNION ALL
          -- A request is an entry of its own only if none of its results is.
          SELECT at, received_at, 0, position, id, type, type, 'inputs', ctid
          FROM inputs AS sent
          WHERE (player, world) = ($2, $1) AND type <> 'follow_up.arrived'
            AND NOT EXISTS (SELECT FROM events WHERE (player, world, cause, received_at) = ($2, $1, sent.id, sent.received_at))
            AND NOT EXISTS (SELECT FROM town_events WHERE (player, world, cause, received_at) = ($2, $1, sent.id, sent.received_at))
          UNION ALL
          SELECT at, received_at, 0, position, id, type, type, 'inputs', ctid
          FROM inputs WHERE type = 'player.erased' AND data ->> 'player' = $2 AND world = $1) AS entry
    CROSS JOIN LATERAL (SELECT {kind} AS kind) AS sorted
    WHERE at BETWEEN $3 AND $4 AND (at, received_at, source, position) < ($6, $7, $8, $9) AND ($5 IS NULL OR kind = ANY ($5))
    ORDER BY at DESC, received_at DESC, source DESC, position DESC
    LIMIT $10
), others AS (
    -- Moves of the player's coins and items in an event of someone else's, or in one that has no row of its own.
    SELECT at, received_at, source, position, cause, type, request, kind, 'moves', NULL::tid, actor
    FROM (SELECT at, received_at, 1 AS source, position, cause, bool_or('opening' IN (from_owner, to_owner)) AS is_import
          FROM (SELECT world, at, received_at, position, cause, from_kind, from_owner, to_kind, to_owner FROM moves
                UNION ALL
                SELECT world, at, received_at, position, cause, from_kind, from_owner, to_kind, to_owner FROM item_moves
                -- Each action may have a yield, which is always the player's own event.
                WHERE NOT (from_kind = 'system' AND from_owner LIKE 'yield:%')) AS moved
          WHERE world = $1 AND {is_theirs}
            AND at BETWEEN $3 AND $4 AND (at, received_at, 1, position) < ($6, $7, $8, $9)
            -- What is older than a full page of their own entries cannot be on this page.
            AND at >= (SELECT CASE WHEN count(*) = $10 THEN min(at) ELSE '-infinity' END FROM own)
            AND NOT EXISTS (SELECT FROM events WHERE (player, world, position) = ($2, $1, moved.position))
            AND NOT EXISTS (SELECT FROM payouts WHERE (cause, world, position, player) = (moved.cause, $1, moved.position, $2) OFFSET 0)
          GROUP BY at, received_at, position, cause
          -- Sorted first, so that events are looked up only until the page is full.
          ORDER BY at DESC, received_at DESC, position DESC) AS moved
    CROSS JOIN LATERAL (
        SELECT type, cause_type AS request, player AS actor FROM events
        WHERE (cause, world, position) = (moved.cause, $1, moved.position)
        UNION ALL
        SELECT 'payout.issued', 'action.performed', player FROM payouts
        WHERE (cause, world, position) = (moved.cause, $1, moved.position)
        UNION ALL
        SELECT 'coins.moved', CASE WHEN is_import THEN 'player.imported' ELSE 'night.ended' END, NULL
        ORDER BY actor NULLS LAST LIMIT 1) AS event
    CROSS JOIN LATERAL (SELECT {kind} AS kind) AS sorted
    WHERE $5 IS NULL OR kind = ANY ($5)
    ORDER BY at DESC, received_at DESC, position DESC
    LIMIT $10
), page AS (
    SELECT * FROM (TABLE own UNION ALL TABLE others) AS entry
    ORDER BY at DESC, received_at DESC, source DESC, position DESC
    LIMIT $10
), wallets AS (
    SELECT unnest(shared_wallets) AS wallet FROM worlds WHERE world = $1
), page_moves AS MATERIALIZED (
    SELECT position, item IS NOT NULL AS is_item, leg, from_kind, from_owner, to_kind, to_owner, currency, item, instance, amount, reason
    FROM (SELECT world, at, position, leg, from_kind, from_owner, to_kind, to_owner, currency, NULL AS item, NULL AS instance,
                 amount, reason
          FROM moves
          UNION ALL
          SELECT world, at, position, leg, from_kind, from_owner, to_kind, to_owner, NULL, item, instance, count, reason
          FROM item_moves) AS moved
    WHERE world = $1 AND position = ANY (ARRAY(SELECT position FROM page WHERE source = 1))
      AND ({is_theirs} OR (from_kind = 'player' AND from_owner = ANY (ARRAY(TABLE wallets)))
                       OR (to_kind = 'player' AND to_owner = ANY (ARRAY(TABLE wallets))))
    UNION ALL
    SELECT page.position, false, line::integer, field[1], coalesce(nullif(field[2], ''), $2), field[3], coalesce(nullif(field[4], ''), $2),
           field[5], NULL, NULL, field[6]::numeric, field[7]
    FROM page
    JOIN LATERAL (SELECT moves FROM payouts WHERE kept_in = 'payouts' AND ctid = kept_at OFFSET 0) AS receipt ON true,
         unnest(string_to_array(moves, E'\n')) WITH ORDINALITY AS packed (move, line), string_to_array(move, E'\t') AS field
    WHERE (field[1], field[3]) <> ('system', 'system')
)
SELECT extract(epoch FROM page.at) AS at, page.at AS local_at, extract(epoch FROM page.received_at) AS received_at, source,
       page.position, page.cause AS event, kind, page.type, request, stored.id, stored.data,
       message(page.type, stored.data) AS message, coalesce(stored.key, sent.key) AS key, sent.data AS sent,
       nullif(sent.staff, '{}') AS staff,
       nullif(coalesce(sent.player, actor), $2) AS by,
       coalesce((SELECT type = 'reversal.applied' FROM events
                 WHERE type IN ('reversal.applied', 'reversal.lifted') AND data ->> 'event' = stored.id::text AND world = $1
                 ORDER BY position DESC LIMIT 1), false) AS reversed,
       (SELECT coalesce(json_agg(json_build_object(
                   'from', json_build_object('kind', from_kind, 'owner', from_owner),
                   'to', json_build_object('kind', to_kind, 'owner', to_owner),
                   'currency', currency, 'item', item, 'instance', instance, 'amount', amount, 'reason', reason)
                   ORDER BY is_item, leg), '[]')
        FROM page_moves WHERE page_moves.position = page.position AND source = 1) AS moves
FROM page
LEFT JOIN LATERAL (
    SELECT id, key,
           jsonb_strip_nulls(jsonb_build_object('action', action, 'profession', profession, 'count', count, 'gross', gross::text,
                                                'tax', tax::text, 'net', net::text, 'xp', xp::text, 'company', company,
                                                'currency', currency)) AS data
    FROM payouts WHERE kept_in = 'payouts' AND ctid = kept_at
    UNION ALL
    SELECT id, key, data FROM events WHERE kept_in = 'events' AND ctid = kept_at
    UNION ALL
    SELECT id, key, data FROM town_events WHERE kept_in = 'town_events' AND ctid = kept_at
    UNION ALL
    SELECT id, NULL, jsonb_strip_nulls(jsonb_build_object('day', day, 'bedtime', bedtime, 'energy', energy::text, 'fine', nullif(fine, 0)::text))
    FROM nights WHERE kept_in = 'nights' AND ctid = kept_at
    UNION ALL
    SELECT CASE page.position WHEN skills_position THEN skills_id ELSE jobs_id END, NULL,
           CASE page.position WHEN skills_position THEN skills ELSE jobs END::jsonb
    FROM imports WHERE kept_in = 'imports' AND ctid = kept_at
    UNION ALL
    SELECT id, key, NULL FROM events WHERE kept_in = 'moves' AND (cause, world, position) = (page.cause, $1, page.position)
    UNION ALL
    SELECT id, key, NULL FROM payouts WHERE kept_in = 'moves' AND (cause, world, position) = (page.cause, $1, page.position)
    LIMIT 1
) AS stored ON true
LEFT JOIN LATERAL (
    SELECT player, key, data, staff FROM inputs
    WHERE request <> 'action.performed' AND (id, world, inputs.type, inputs.received_at) = (page.cause, $1, request, page.received_at)
    LIMIT 1
) AS sent ON true
ORDER BY page.at DESC, page.received_at DESC, source DESC, page.position DESC
