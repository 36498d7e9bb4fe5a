SELECT world, version::bigint, chain::text
FROM rule_books
WHERE (world, version) IN (SELECT * FROM unnest($1::text[], $2::bigint[]))
