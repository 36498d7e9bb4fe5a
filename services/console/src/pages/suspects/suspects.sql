SELECT player, name, sim, actions, afk, placed, same_block, share, evidence,
       to_char(last_at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"') AS last_at,
       player IN (SELECT player FROM tollgate.bans WHERE world = $1) AS banned,
       coalesce((SELECT frozen FROM tollgate.player_status WHERE (player, world) = (listed.player, $1)), false) AS frozen
FROM (SELECT * FROM tollgate.suspected_farmers WHERE world = $1 AND ($2 OR NOT sim)
      ORDER BY jsonb_array_length(evidence) DESC, share DESC, actions DESC, player LIMIT $3 OFFSET $4) AS listed
ORDER BY jsonb_array_length(evidence) DESC, share DESC, actions DESC, player
