-- Players whose id starts with $2 or whose name holds it: exact matches first, and then the latest seen.
SELECT player, name, sim, last_seen,
       coalesce((SELECT balance FROM balances WHERE (owner, world, kind, currency) = (player, $1, 'player', $3)), 0) AS balance
FROM (SELECT player, name, sim, last_seen, player = $2 AS has_id, coalesce(lower(name) = lower($2), false) AS has_name
      FROM players
      WHERE world = $1 AND (starts_with(player, $2) OR strpos(lower(name), lower($2)) > 0)
      ORDER BY has_id DESC, has_name DESC, last_seen DESC NULLS LAST, player
      LIMIT $4 OFFSET $5) AS found
