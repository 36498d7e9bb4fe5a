-- Each line's last event about the player $7, before the position $5. A reversal names its player only in its results.
about AS (
    SELECT position, batch FROM matching WHERE player = $7
    UNION ALL
    SELECT position, batch FROM matching WHERE type IN ('approval.requested', 'correction.ordered') AND data #>> '{terms,player}' = $7
    UNION ALL
    SELECT position, batch FROM matching
    WHERE id IN (SELECT cause FROM events
                 WHERE (player, world) = ($7, $1) AND type IN ('reversal.applied', 'reversal.lifted', 'clawback.applied'))),
heads AS (
    SELECT max(position) AS position, batch FROM about
    GROUP BY batch, CASE WHEN batch IS NULL THEN position END
    HAVING max(position) < $5 ORDER BY 1 DESC LIMIT $6)
