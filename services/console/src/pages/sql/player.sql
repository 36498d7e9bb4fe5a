SELECT player, name, sim, first_seen, last_seen, clocked_in,
       (SELECT coalesce(json_object_agg(currency, balance ORDER BY currency), '{}') FROM balances
        WHERE (owner, world, kind) = ($2, $1, 'player')) AS wallets,
       coalesce((SELECT -balance FROM balances WHERE (owner, world, kind, currency) = ('debt:' || $2, $1, 'system', $3)), 0) AS debt,
       (SELECT (data ->> 'frozen')::boolean FROM events WHERE (player, world, type) = ($2, $1, 'freeze.changed')
        ORDER BY position DESC LIMIT 1) AS frozen,
       (SELECT share FROM tollgate.suspected_farmers WHERE (player, world) = ($2, $1)) AS suspect_share,
       (SELECT town FROM tollgate.town_residents WHERE (player, world) = ($2, $1) ORDER BY joined_at DESC LIMIT 1) AS town
FROM players
WHERE (world, player) = ($1, $2)
