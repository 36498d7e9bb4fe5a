SELECT latest.*, id IN (SELECT reversed_id FROM tollgate.reversals WHERE (world, player) = ($1, $2)) AS reversed,
       (SELECT bool_or(party) FROM tollgate.actions WHERE (world, action_id, id) = ($1, latest.cause, latest.id)) AS party
FROM (SELECT position, id, at, cause, action, multiplier::float8, net, NULL AS skipped FROM payouts WHERE (world, player) = ($1, $2)
      UNION ALL
      SELECT position, id, at, action_id, action, NULL, NULL, reason FROM tollgate.skipped_actions WHERE (world, player) = ($1, $2)
      ORDER BY position DESC
      LIMIT $3 OFFSET $4) AS latest
ORDER BY position DESC
