-- The last $5 trades before the position $4, of each item $2 in its currency $3.
SELECT item, currency, price::text
FROM unnest($2, $3) AS wanted (item, currency)
CROSS JOIN LATERAL (SELECT position, price FROM tollgate_store.trades
                    WHERE (trades.item, world, trades.currency) = (wanted.item, $1, wanted.currency) AND position < $4
                    ORDER BY position DESC LIMIT $5) AS latest
ORDER BY position
