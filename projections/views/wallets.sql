-- Who holds the money. Every report, leaderboard and export of wallets reads the view `wallets`.

CREATE OR REPLACE VIEW tollgate.wallets WITH (security_invoker) AS
SELECT world, wallet.player, name, coalesce(sim, false) AS sim, wallet.player = ANY (shared_wallets) AS shared,
       wallet.currency, wallet.balance, coalesce(trim_scale(held.owed), 0) AS owed, coalesce(trim_scale(held.debt), 0) AS debt,
       coalesce(trim_scale(locked.balance), 0) AS escrow
FROM (SELECT world, kind, owner, owner AS player, currency, balance FROM tollgate.balances WHERE kind = 'player') AS wallet
LEFT JOIN tollgate_store.balances AS held USING (owner, world, kind, currency)
LEFT JOIN (SELECT owner, world, currency, balance FROM tollgate_store.balances WHERE kind = 'escrow') AS locked
    USING (owner, world, currency)
LEFT JOIN tollgate_store.players USING (world, player)
JOIN tollgate_store.worlds USING (world);
COMMENT ON VIEW tollgate.wallets IS
    'Each player''s own wallet and each shared one, in the world''s currency and in any other that it has had, with wages owed, debt and escrow.';

CREATE OR REPLACE VIEW tollgate.wealth_tenths WITH (security_invoker) AS
SELECT world, currency, among, decile, count(*) AS players, min(balance) AS least, max(balance) AS most,
       trim_scale(sum(balance)) AS total,
       round(sum(balance) / nullif(sum(sum(balance)) OVER everyone, 0), 6) AS share,
       coalesce(round(sum(sum((2 * place - 1) * balance)) OVER everyone
                      / nullif(sum(count(*)) OVER everyone * sum(sum(balance)) OVER everyone, 0) - 1, 4), 0) AS gini
FROM (SELECT world, currency, among, balance, ntile(10) OVER poorest AS decile, row_number() OVER poorest AS place
      FROM tollgate.wallets
      CROSS JOIN LATERAL (VALUES ('all'), (CASE WHEN sim THEN 'sims' ELSE 'people' END)) AS groups (among)
      WINDOW poorest AS (PARTITION BY world, currency, among ORDER BY balance)) AS ranked
GROUP BY 1, 2, 3, 4
WINDOW everyone AS (PARTITION BY world, currency, among);
COMMENT ON VIEW tollgate.wealth_tenths IS
    'Wallets in tenths, the poorest first, among all, among people and among sims. gini is that of the whole group.';

CREATE OR REPLACE VIEW tollgate.wealth_distribution WITH (security_invoker) AS
SELECT world, currency, among = 'sims' AS sim, decile, players, least, most, total, share
FROM tollgate.wealth_tenths
WHERE among <> 'all';
COMMENT ON VIEW tollgate.wealth_distribution IS 'Wallets in tenths, the poorest first. Sims are ranked among themselves.';

-- A late entry rests on those that arrived before it, so a sum in order of `at` would show balances that never were.
CREATE OR REPLACE VIEW tollgate.statements WITH (security_invoker) AS
SELECT world, owner AS player, coalesce(sim, false) AS sim, currency, at, cause, reason, amount,
       trim_scale(sum(amount) OVER so_far) AS balance, position, received_at, max(at) OVER so_far AS posted_at, leg
FROM tollgate.ledger
LEFT JOIN (SELECT world, player AS owner, sim FROM tollgate_store.players) AS players USING (world, owner)
WHERE kind = 'player'
WINDOW so_far AS (PARTITION BY world, owner, coalesce(sim, false), currency ORDER BY position, leg);
COMMENT ON VIEW tollgate.statements IS
    'Each change to each wallet, with the balance that it left. posted_at is the latest at so far, so it never runs backwards.';
