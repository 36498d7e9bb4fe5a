-- Each item of the book, with its market in the currency $2. Those that have traded most come first.
SELECT item, name, supply, book.best_buy, book.best_sell, latest.close AS last_price, volume
FROM (SELECT item, name, coalesce(volume, 0) AS volume, coalesce(total, 0) AS total
      FROM tollgate.items
      LEFT JOIN (SELECT item, sum(volume) AS volume, sum(total) AS total FROM prices
                 WHERE (world, currency) = ($1, $2) AND quarter >= $3 AND quarter < $4 GROUP BY 1) AS traded USING (item)
      WHERE world = $1
      ORDER BY total DESC, item LIMIT $5 OFFSET $6) AS listed
CROSS JOIN LATERAL (SELECT supply FROM tollgate.items WHERE (world, item) = ($1, listed.item)) AS held
CROSS JOIN LATERAL (SELECT max(price) FILTER (WHERE side = 'buy') AS best_buy, min(price) FILTER (WHERE side = 'sell') AS best_sell
                    FROM orders WHERE (item, world, status, currency) = (listed.item, $1, 'open', $2)) AS book
LEFT JOIN LATERAL (SELECT close FROM prices WHERE (item, world, currency) = (listed.item, $1, $2)
                   ORDER BY quarter DESC LIMIT 1) AS latest ON true
ORDER BY total DESC, item
