-- The alerts of the worlds $1, from $2 days before each one's own date, and what is still to be done about them.
SELECT to_json(alert) AS alert,
       coalesce(alert.received_at >= (SELECT since FROM webhook_start), false) AND NOT is_copied
           AND NOT EXISTS (SELECT FROM webhook_messages AS message
                           WHERE (message.in_world, message.alert) = (alert.world, alert.id)) AS is_unsent,
       -- Old history passes by again when it is projected anew, and must pause nobody.
       pauses AND NOT closed AND NOT is_copied AND alert.received_at > now() - interval '1 day'
           AND NOT EXISTS (SELECT FROM inputs
                           WHERE type = 'grants.paused' AND (inputs.world, data ->> 'key') = (alert.world, subject)
                             AND data ->> 'alert' = alert.id) AS needs_pause
FROM worlds,
     -- A fork's copies arrive anew, between its two markers. Those have `staff`, whose index spares reading the other inputs.
     LATERAL (SELECT CASE (SELECT type FROM inputs WHERE inputs.world = worlds.world AND staff IS NOT NULL ORDER BY position LIMIT 1)
                     WHEN 'world.forking'
                     THEN coalesce((SELECT received_at FROM inputs
                                    WHERE inputs.world = worlds.world AND staff IS NOT NULL AND type = 'world.forked'
                                    ORDER BY position LIMIT 1), 'infinity')
                     ELSE '-infinity' END AS copied_until
              OFFSET 0) AS fork,
     LATERAL (SELECT * FROM tollgate.alerts
              WHERE alerts.world = worlds.world AND alerts.day >= (struck_at AT TIME ZONE sql_zone)::date - $2
              OFFSET 0) AS alert,
     LATERAL (SELECT alert.received_at <= copied_until AS is_copied) AS origin
WHERE worlds.world = ANY ($1)
