-- The analysts' interface. Columns may be added to these views, and never renamed or dropped.
CREATE SCHEMA IF NOT EXISTS tollgate;

CREATE VIEW tollgate.worlds AS
SELECT world, partition, clock, zone, created_at, struck_at, day AS day_number, currency, rules_version, preset, closed_at
FROM tollgate_store.worlds;
COMMENT ON VIEW tollgate.worlds IS 'Each world, with the last boundary that its clock struck and its current book.';

CREATE VIEW tollgate.rule_books AS
SELECT world, version, published_at, cause, note, book
FROM tollgate_store.rule_books;
COMMENT ON VIEW tollgate.rule_books IS 'Every version of each world''s rule book, whole.';

CREATE VIEW tollgate.players AS
SELECT world, player, name, coalesce(sim, false) AS sim, first_seen, last_seen,
       coalesce(clocked_in, false) AS clocked_in, reveal_tokens
FROM tollgate_store.players;
COMMENT ON VIEW tollgate.players IS 'Each player who has had an event. The name is a label, never an identity.';

CREATE VIEW tollgate.companies AS
SELECT world, company, charter, profession, founder, founded_at
FROM tollgate_store.companies;
COMMENT ON VIEW tollgate.companies IS 'Each company. What it owes its employees is its row in balances.';

CREATE VIEW tollgate.payouts AS
SELECT world, player, cause AS action_id, at, action, profession, base, factors::numeric[] AS factors, clamped,
       multiplier, gross, tax, net, xp, company, currency, cut, trait_gain, trait_boost, rules_version,
       evidence::jsonb AS evidence, server, meta, id, position, received_at
FROM tollgate_store.payouts;
COMMENT ON VIEW tollgate.payouts IS 'A receipt for each paid action. factors[n] is the factor of step n.';

CREATE VIEW tollgate.skipped_actions AS
SELECT world, player, cause AS action_id, at, data ->> 'action' AS action, data ->> 'reason' AS reason,
       data ->> 'message' AS message, (data ->> 'rules_version')::integer AS rules_version,
       server, meta, id, position, received_at
FROM tollgate_store.events
WHERE type = 'payout.skipped';
COMMENT ON VIEW tollgate.skipped_actions IS 'Each action that was not paid, and why.';

CREATE VIEW tollgate.refusals AS
SELECT world, player, cause, cause_type AS request, at, data ->> 'reason' AS reason, data ->> 'message' AS message,
       server, meta, id, position, received_at
FROM tollgate_store.events
WHERE type = 'request.refused';
COMMENT ON VIEW tollgate.refusals IS 'Each request that the rules turned down, and why.';

CREATE VIEW tollgate.payslips AS
SELECT world, player, data ->> 'company' AS company, (data ->> 'amount')::numeric AS amount,
       data ->> 'currency' AS currency, cause, at, id, position, received_at, coalesce(sim, false) AS sim
FROM tollgate_store.events
LEFT JOIN tollgate_store.players USING (world, player)
WHERE type = 'payslip.issued';
COMMENT ON VIEW tollgate.payslips IS 'Each wage paid from a company to a wallet.';

CREATE VIEW tollgate.balances AS
SELECT world, kind, owner, currency, trim_scale(balance) AS balance
FROM tollgate_store.balances
UNION ALL
SELECT world, kind, owner, currency, 0
FROM (SELECT world, 'player' AS kind, player AS owner FROM tollgate_store.players
      UNION ALL
      SELECT world, 'company', company FROM tollgate_store.companies) AS account
JOIN tollgate_store.worlds USING (world)
WHERE NOT EXISTS (SELECT FROM tollgate_store.balances AS held
                  WHERE (held.world, held.kind, held.owner, held.currency)
                      = (account.world, account.kind, account.owner, worlds.currency));
COMMENT ON VIEW tollgate.balances IS
    'Every account. For each world and currency they sum to zero, and only system accounts are below it.';

-- A branch for each side, so that a filter on the owner reaches an index.
CREATE VIEW tollgate.ledger AS
SELECT world, at, cause, from_kind AS kind, from_owner AS owner, currency, -amount AS amount, reason,
       position, received_at
FROM tollgate_store.moves
UNION ALL
SELECT world, at, cause, to_kind, to_owner, currency, amount, reason, position, received_at
FROM tollgate_store.moves
UNION ALL
SELECT world, at, cause, 'system', 'labour', currency, -net, 'payout', position, received_at
FROM tollgate_store.payouts WHERE net > 0
UNION ALL
SELECT world, at, cause, 'player', player, currency, net, 'payout', position, received_at
FROM tollgate_store.payouts WHERE net > 0 AND company IS NULL
UNION ALL
SELECT world, at, cause, 'company', company, currency, net, 'payout', position, received_at
FROM tollgate_store.payouts WHERE net > 0 AND company IS NOT NULL
UNION ALL
SELECT world, at, cause, 'system', 'labour', currency, -tax, 'tax', position, received_at
FROM tollgate_store.payouts WHERE tax > 0
UNION ALL
SELECT world, at, cause, 'system', 'tax', currency, tax, 'tax', position, received_at
FROM tollgate_store.payouts WHERE tax > 0;
COMMENT ON VIEW tollgate.ledger IS 'A signed row for each side of each move. An account''s rows sum to its balance.';
