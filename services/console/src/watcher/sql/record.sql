-- Records an attempt, which failed if there is a problem $3. The delay doubles from a second up to $4 seconds, with up to
-- a quarter more by chance. A message that is $5 days old is given up.
UPDATE webhook_messages
SET problem      = $3,
    delivered_at = CASE WHEN $3 IS NULL THEN now() END,
    due_at       = CASE WHEN $3 IS NOT NULL AND queued_at > now() - make_interval(days => $5)
                        THEN now() + make_interval(secs => least(2 ^ least(attempts - 1, 30), $4) * (1 + random() / 4)) END
WHERE (in_world, alert) = ($1, $2) AND delivered_at IS NULL
RETURNING due_at IS NOT NULL AS will_retry
