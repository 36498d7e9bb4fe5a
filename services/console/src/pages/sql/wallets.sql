-- Every player's wallet, and the currencies that there are to choose from.
SELECT ARRAY(SELECT coalesce(balance, 0)
             FROM players
             LEFT JOIN balances ON (owner, balances.world, kind, currency) = (player, $1, 'player', $2)
             WHERE players.world = $1 AND ($3 OR sim IS NOT TRUE)) AS balances,
       ARRAY(SELECT DISTINCT currency FROM balances WHERE world = $1 AND kind = 'system' ORDER BY 1) AS currencies
