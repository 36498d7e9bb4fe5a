-- What staff did, and whom they have banned.

CREATE OR REPLACE VIEW tollgate.staff_log WITH (security_invoker) AS
SELECT world, key, type, coalesce(inputs.player, data #>> '{terms,player}', done.player) AS player,
       coalesce(staff ->> 'reason', data ->> 'reason', data ->> 'note') AS reason, staff ->> 'approved_by' AS approved_by,
       coalesce(staff ->> 'order', id) AS order_id, data, done.refused, done.undone, id, at, position, received_at,
       (staff ->> 'events')::bigint AS planned_events
FROM tollgate_store.inputs
CROSS JOIN LATERAL (
    SELECT min(own.player) FILTER (WHERE own.type IN ('reversal.applied', 'reversal.lifted', 'clawback.applied')) AS player,
           min(own.data ->> 'reason') FILTER (WHERE own.type = 'request.refused') AS refused,
           -- Of every result. A reversal is undone by being lifted, and a clawback for as long as it stands reversed.
           coalesce(bool_and(CASE own.type
               WHEN 'reversal.applied' THEN EXISTS (
                   SELECT FROM tollgate_store.events AS later
                   WHERE later.type = 'reversal.lifted' AND later.world = own.world
                     AND later.data ->> 'event' = own.data ->> 'event' AND later.position > own.position)
               WHEN 'clawback.applied' THEN coalesce((
                   SELECT later.type = 'reversal.applied' FROM tollgate_store.events AS later
                   WHERE later.type IN ('reversal.applied', 'reversal.lifted') AND later.world = own.world
                     AND later.data ->> 'event' = own.id::text
                   ORDER BY later.position DESC LIMIT 1), false)
           END), false) AS undone
    FROM tollgate_store.events AS own
    WHERE (own.cause, own.world) = (inputs.id, inputs.world)
) AS done
WHERE staff IS NOT NULL;
COMMENT ON VIEW tollgate.staff_log IS
    'Each event of the support desk or of a support key, and each that only an admin may send. The events of one order share an order_id.';

CREATE OR REPLACE VIEW tollgate.bans WITH (security_invoker) AS
SELECT world, player, key, data ->> 'reason' AS reason, at, id
FROM (SELECT DISTINCT ON (world, player) world, player, key, type, data, at, id
      FROM tollgate_store.inputs WHERE type IN ('player.banned', 'player.unbanned')
      ORDER BY world, player, position DESC) AS latest
WHERE type = 'player.banned';
COMMENT ON VIEW tollgate.bans IS 'Each player who is banned now, with the key that banned them and why.';
