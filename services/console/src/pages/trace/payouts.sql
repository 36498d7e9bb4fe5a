-- What actions paid: the event $2, or the player $3's from $4 to $5.
SELECT position, cause, player, company, currency, net::text
FROM ((SELECT * FROM tollgate_store.payouts WHERE (world, cause) = ($1, $2) ORDER BY position DESC LIMIT 1)
      UNION ALL
      SELECT * FROM tollgate_store.payouts WHERE (world, player) = ($1, $3)) AS paid
WHERE net > 0 AND at >= coalesce($4::text::timestamptz, '-infinity') AND at < coalesce($5::text::timestamptz, 'infinity')
LIMIT $6
