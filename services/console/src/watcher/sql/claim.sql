-- Takes the message that has been due longest, for $1 seconds.
UPDATE webhook_messages SET attempts = attempts + 1, due_at = now() + make_interval(secs => $1)
WHERE (in_world, alert) = (SELECT in_world, alert FROM webhook_messages WHERE delivered_at IS NULL AND due_at <= now()
                           ORDER BY due_at LIMIT 1 FOR UPDATE SKIP LOCKED)
RETURNING in_world AS world, alert, body, attempts
