-- Each of $2 to $5 narrows it unless it is null.
SELECT * FROM tollgate.alerts
WHERE world = $1 AND closed IS NOT DISTINCT FROM coalesce($2, closed) AND kind = coalesce($3, kind)
  AND day BETWEEN coalesce($4::date, '-infinity') AND coalesce($5::date, 'infinity')
ORDER BY day DESC, array_position('{total,faucet,key,player}', kind::text), amount DESC, id
LIMIT $6 OFFSET $7
