-- Each line's last event, before the position $5. It walks back from one line to the next, and stops at $6 lines.
walked (position, batch, seen) AS (
    SELECT $5::bigint, NULL::text, '{}'::text[]
    UNION ALL
    SELECT next.position, next.batch, array_remove(seen || next.batch, NULL)
    FROM walked CROSS JOIN LATERAL (
        SELECT position, batch FROM matching
        WHERE position < walked.position AND (batch = ANY (seen)) IS NOT TRUE
        ORDER BY position DESC LIMIT 1) AS next),
heads AS (
    SELECT position, batch FROM walked
    -- An order that goes on past $5 was on an earlier page.
    WHERE position < $5 AND (SELECT true FROM matching AS later
                             WHERE later.order_id = walked.batch AND later.batch IS NOT NULL AND later.position >= $5
                             LIMIT 1) IS NULL
    LIMIT $6)
