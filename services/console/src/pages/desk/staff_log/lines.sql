-- The line that ends at each of `heads`. An order can have any number of events, so only its last 100 are examined.
SELECT heads.position, to_char(received_at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"') AS at, key,
       order_id AS order, id AS event, whole.events, opening.planned_events, reason, approved_by, examined.*,
       CASE WHEN whole.undoes THEN 'undo'
            WHEN type IN ('correction.ordered', 'reversal.ordered', 'clawback.ordered') THEN 'reverse'
            WHEN type IN ('coins.granted', 'transaction.requested') THEN
                CASE data ->> 'reason' WHEN 'refund' THEN 'refund' ELSE 'grant' END
            WHEN type = 'approval.answered' THEN CASE data ->> 'approved' WHEN 'true' THEN 'approve' ELSE 'decline' END
            ELSE coalesce('{"player.frozen": "freeze", "player.unfrozen": "unfreeze", "player.banned": "ban",
                            "player.unbanned": "unban", "grants.paused": "pause", "grants.resumed": "resume",
                            "alert.closed": "close_alert", "approval.requested": "ask"}'::jsonb ->> type, type)
       END AS action,
       coalesce(terms ->> 'event', terms ->> 'key',
                CASE WHEN whole.events = 1 THEN coalesce(data ->> 'event', data ->> 'key', data ->> 'alert', data ->> 'order') END) AS subject,
       CASE type
           WHEN 'coins.granted' THEN jsonb_build_array(jsonb_build_object(
               'amount', data -> 'amount', 'currency', coalesce(data ->> 'currency', (SELECT currency FROM worlds WHERE world = $1))))
           WHEN 'transaction.requested' THEN (SELECT coalesce(jsonb_agg(move - 'from' - 'to' - 'properties'), '[]')
                                              FROM jsonb_array_elements(data -> 'moves') AS move)
           WHEN 'approval.requested' THEN data -> 'totals'
           ELSE '[]'
       END AS lots
FROM heads
CROSS JOIN LATERAL (SELECT * FROM tollgate.staff_log WHERE (world, position) = ($1, heads.position) LIMIT 1) AS last
-- What an order to reverse or to undo stores before its events.
LEFT JOIN LATERAL (
    SELECT data -> 'terms' AS terms, (staff ->> 'events')::bigint AS planned_events FROM inputs
    WHERE (id, world, type) = (heads.batch, $1, 'correction.ordered') ORDER BY position LIMIT 1) AS opening ON true
CROSS JOIN LATERAL (
    SELECT CASE WHEN heads.batch IS NULL THEN 1 ELSE count(*) END AS events,
           coalesce(terms ->> 'action' = 'undo', bool_or(type = 'reversal.undone'), last.type = 'reversal.undone') AS undoes,
           -- Under a filter, the head may be far from the order's end.
           (array_agg(position ORDER BY position DESC))[:100] || heads.position AS positions
    FROM inputs
    WHERE world = $1 AND staff IS NOT NULL AND staff ->> 'order' = heads.batch
      AND type NOT LIKE 'approval.%' AND type <> 'correction.ordered') AS whole
CROSS JOIN LATERAL (
    SELECT coalesce(array_agg(DISTINCT player) FILTER (WHERE player IS NOT NULL), '{}') AS players, min(refused) AS refused,
           NOT whole.undoes AND coalesce(bool_and(undone) FILTER (WHERE is_correction), false) AS undone,
           NOT whole.undoes AND bool_or(is_correction AND NOT undone) AS can_undo
    FROM unnest(whole.positions) AS each (place)
    CROSS JOIN LATERAL (SELECT player, refused, undone,
                               type IN ('reversal.ordered', 'clawback.ordered') AND refused IS NULL AS is_correction
                        FROM tollgate.staff_log WHERE (world, position) = ($1, place) LIMIT 1) AS own) AS examined
ORDER BY heads.position DESC
