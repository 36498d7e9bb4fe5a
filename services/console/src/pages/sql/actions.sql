SELECT *
FROM (SELECT position, at, cause, action, multiplier::float8, net, NULL AS skipped FROM payouts WHERE (world, player) = ($1, $2)
      UNION ALL
      SELECT position, at, action_id, action, NULL, NULL, reason FROM tollgate.skipped_actions WHERE (world, player) = ($1, $2)) AS done
ORDER BY position DESC
LIMIT $3 OFFSET $4
