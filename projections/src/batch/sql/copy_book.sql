-- Follows adopt_book, and records the book for the other worlds. A stored book is copied as it is, already compressed.
INSERT INTO rule_books
SELECT world, rules_version, at, batch.cause, batch.note, book, chain, swings, alerts
FROM unnest($1[2:], $2[2:], $3[2:], $4[2:]) AS batch (world, at, cause, note)
JOIN worlds USING (world)
CROSS JOIN (SELECT book, chain, swings, alerts FROM rule_books WHERE world = $1[1] ORDER BY version DESC LIMIT 1) AS first
