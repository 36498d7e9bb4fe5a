-- The best $4 prices on each side of the book of the item $2, the best first.
SELECT side, price, count, orders
FROM (SELECT side, price, sum(unfilled) AS count, count(*) AS orders,
             row_number() OVER (PARTITION BY side ORDER BY CASE side WHEN 'buy' THEN -price ELSE price END) AS place
      FROM orders WHERE (world, item, currency, status) = ($1, $2, $3, 'open')
      GROUP BY 1, 2) AS levels
WHERE place <= $4
ORDER BY place
