-- An item that the book lists, or that anyone has held.
SELECT listed.name, listed.item IS NOT NULL AS is_listed, listed.definition, held.supply, held.escrow,
       (SELECT close FROM prices WHERE (item, world, currency) = ($2, $1, $3) ORDER BY quarter DESC LIMIT 1) AS last_price
FROM (SELECT count(*) AS accounts, coalesce(sum(count) FILTER (WHERE kind <> 'system'), 0) AS supply,
             coalesce(sum(count) FILTER (WHERE kind = 'escrow'), 0) AS escrow
      FROM inventories WHERE (item, world) = ($2, $1)) AS held
LEFT JOIN tollgate.items AS listed ON (listed.item, listed.world) = ($2, $1)
WHERE accounts > 0 OR listed.item IS NOT NULL
