-- Follows adopt_book, for the world $1.
UPDATE worlds
SET shared_wallet  = wallet,
    shared_wallets = CASE WHEN wallet IS NULL THEN shared_wallets ELSE array_remove(shared_wallets, wallet) || wallet END
FROM rule_books, json_extract_path_text(book, 'payout', 'shared_wallet') AS wallet
WHERE worlds.world = $1 AND (rule_books.world, version) = (worlds.world, rules_version)
