-- Players and shared wallets whose id starts with $2 or whose name holds it: exact matches first, and then the latest
-- seen. The balance is that of the wallet that they spend from.
SELECT player, name, sim, last_seen,
       (SELECT balance FROM tollgate.wallets
        WHERE (world, currency) = ($1, $3) AND wallets.player = coalesce(shared_wallet, found.player)) AS balance
FROM (SELECT player, name, sim, last_seen, player = $2 AS has_id, coalesce(lower(name) = lower($2), false) AS has_name
      FROM (SELECT player, name, sim, last_seen FROM players WHERE world = $1
            UNION ALL
            SELECT wallet, NULL, NULL, NULL FROM worlds, unnest(shared_wallets) AS wallet
            WHERE world = $1 AND NOT EXISTS (SELECT FROM players WHERE (player, world) = (wallet, $1))) AS known
      WHERE starts_with(player, $2) OR strpos(lower(name), lower($2)) > 0
      ORDER BY has_id DESC, has_name DESC, last_seen DESC NULLS LAST, player
      LIMIT $4 OFFSET $5) AS found
JOIN worlds ON world = $1
ORDER BY has_id DESC, has_name DESC, last_seen DESC NULLS LAST, player
