-- The players and the largest moves behind the $3 called $4, in the currency $2 on the day $5. At most $6 of each.
WITH from_faucets AS NOT MATERIALIZED (
    SELECT * FROM moves
    WHERE (world, currency, from_kind) = ($1, $2, 'system') AND at >= $5::date AND at < $5::date + 1
      -- A sender may give a grant any reason, even one of these.
      AND (reason NOT IN ('reversal', 'restored') OR from_owner = 'grant:' || reason)
      AND from_owner = ANY (ARRAY(SELECT subject FROM faucet_days
                                  WHERE (world, kind, day, currency) = ($1, 'faucet', $5::date, $2)
                                    AND CASE $3 WHEN 'faucet' THEN subject = $4 WHEN 'key' THEN subject LIKE 'grant:%' ELSE true END))
), own AS MATERIALIZED (
    SELECT cause, at, from_owner, to_kind, to_owner, amount FROM from_faucets WHERE $3 IN ('total', 'faucet')
    UNION ALL
    SELECT cause, at, from_owner, to_kind, to_owner, amount FROM from_faucets
    WHERE $3 = 'player' AND to_owner = $4 AND to_kind IN ('player', 'escrow')
    UNION ALL
    SELECT cause, at, from_owner, to_kind, to_owner, amount FROM from_faucets
    WHERE $3 = 'key' AND EXISTS (SELECT FROM inputs WHERE (id, world, key) = (cause, $1, $4) OFFSET 0)
), recipients AS (
    -- Pay for actions is not in `moves`, so where it counts the sums come from the players' own days.
    (SELECT subject AS player, amount FROM faucet_days
     WHERE (world, kind, day, currency) = ($1, 'player', $5::date, $2) AND ($3 = 'total' OR ($3, $4) = ('faucet', 'labour'))
     ORDER BY magnitude DESC, amount DESC, subject LIMIT $6)
    UNION ALL
    SELECT subject, amount FROM faucet_days
    WHERE (subject, world, kind, currency, day) = ($4, $1, 'player', $2, $5::date) AND $3 = 'player'
    UNION ALL
    (SELECT to_owner, sum(amount) FROM own
     WHERE to_kind IN ('player', 'escrow') AND ($3 = 'key' OR $3 = 'faucet' AND $4 <> 'labour')
     GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT $6)
)
SELECT (SELECT coalesce(json_agg(listed ORDER BY amount DESC, player), '[]')
        FROM (SELECT recipients.player, name, coalesce(sim, false) AS sim, trim_scale(amount) AS amount
              FROM recipients LEFT JOIN players ON (players.player, world) = (recipients.player, $1)) AS listed) AS players,
       (SELECT coalesce(json_agg(listed ORDER BY amount DESC, at, event), '[]')
        FROM (SELECT cause AS event, at, from_owner AS faucet, to_kind, to_owner, trim_scale(amount) AS amount,
                     (SELECT key FROM inputs WHERE (id, world) = (cause, $1) ORDER BY position DESC LIMIT 1) AS key
              FROM (SELECT * FROM own ORDER BY amount DESC, at, cause LIMIT $6) AS largest) AS listed) AS grants
