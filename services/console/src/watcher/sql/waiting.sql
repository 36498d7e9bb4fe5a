SELECT count(*) AS count,
       CASE WHEN count(*) > 0 THEN greatest(0, ceil(1000 * extract(epoch FROM min(due_at) - now())))::bigint END AS next_in_ms
FROM webhook_messages
WHERE delivered_at IS NULL AND due_at IS NOT NULL
