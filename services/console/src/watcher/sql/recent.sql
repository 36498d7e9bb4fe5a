-- The alerts of the worlds $1, from $2 days before each one's own date, and what is still to be done about them.
SELECT to_json(alert) AS alert,
       coalesce(alert.received_at >= (SELECT since FROM webhook_start), false)
           AND NOT EXISTS (SELECT FROM webhook_messages AS message
                           WHERE (message.in_world, message.alert) = (alert.world, alert.id)) AS is_unsent,
       -- Old history passes by again when it is projected anew, and must pause nobody.
       pauses AND NOT closed AND alert.received_at > now() - interval '1 day'
           AND NOT EXISTS (SELECT FROM inputs
                           WHERE type = 'grants.paused' AND (inputs.world, data ->> 'key') = (alert.world, subject)
                             AND data ->> 'alert' = alert.id) AS needs_pause
FROM worlds,
     LATERAL (SELECT * FROM tollgate.alerts
              WHERE alerts.world = worlds.world AND alerts.day >= (struck_at AT TIME ZONE sql_zone)::date - $2
              OFFSET 0) AS alert
WHERE worlds.world = ANY ($1)
