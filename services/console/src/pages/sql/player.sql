-- A player or a shared wallet. As in the state route, the money is that of the wallet that they spend from.
SELECT player, own.name, own.sim, shared, first_seen, last_seen, clocked_in,
       json_build_object(
           'wallet', spent.wallet,
           'balances', (SELECT json_object_agg(currency, balance ORDER BY currency) FROM tollgate.wallets
                        WHERE (world, player) = ($1, spent.wallet)),
           'debts', (SELECT coalesce(json_object_agg(currency, debt ORDER BY currency), '{}')
                     FROM (SELECT currency, sum(debt) AS debt FROM tollgate.wallets
                           WHERE world = $1 AND player = ANY (ARRAY[$2, spent.wallet]) AND debt > 0 GROUP BY 1) AS debts),
           'escrow', (SELECT coalesce(json_object_agg(currency, escrow ORDER BY currency), '{}') FROM tollgate.wallets
                      WHERE (world, player) = ($1, $2) AND escrow > 0),
           'owed', (SELECT coalesce(json_object_agg(currency, owed ORDER BY currency), '{}') FROM tollgate.wallets
                    WHERE (world, player) = ($1, $2) AND owed > 0)) AS money,
       frozen, standing, reported.level AS sim_level, reported.deaths AS sim_deaths,
       (SELECT evidence FROM tollgate.suspected_farmers WHERE (player, world) = ($2, $1)) AS evidence,
       ARRAY(SELECT segment FROM tollgate.player_segments WHERE (player, world) = ($2, $1) ORDER BY 1) AS segments,
       (SELECT town FROM tollgate.town_residents WHERE (player, world) = ($2, $1) ORDER BY joined_at DESC LIMIT 1) AS town
FROM tollgate.wallets AS own
JOIN worlds USING (world, currency)
LEFT JOIN players USING (world, player)
LEFT JOIN tollgate.player_status USING (world, player)
LEFT JOIN tollgate.sims AS reported USING (world, player)
CROSS JOIN LATERAL (SELECT coalesce(shared_wallet, $2) AS wallet) AS spent
WHERE (world, player) = ($1, $2)
