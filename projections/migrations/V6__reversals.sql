CREATE VIEW tollgate.reversals AS
SELECT world, player, at, (data ->> 'event')::uuid AS reversed_id, data ->> 'reason' AS reason,
       data #>> '{xp,profession}' AS profession, (data #>> '{xp,amount}')::numeric AS xp, cause, id, position, received_at
FROM tollgate_store.events
WHERE type = 'reversal.applied';
COMMENT ON VIEW tollgate.reversals IS 'Each payout or move that was clawed back. Its coins are in the ledger, under the same cause.';
