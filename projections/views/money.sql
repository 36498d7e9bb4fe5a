-- Payouts, refusals, balances and the ledger.

CREATE OR REPLACE VIEW tollgate.companies WITH (security_invoker) AS
SELECT world, company, charter, profession, founder, founded_at
FROM tollgate_store.companies;
COMMENT ON VIEW tollgate.companies IS 'Each company that is open. What it owes its employees is its row in balances.';

CREATE OR REPLACE VIEW tollgate.payouts WITH (security_invoker) AS
SELECT world, player, cause AS action_id, at, action, profession, base, factors::numeric[] AS factors, clamped,
       multiplier, gross, tax, net, xp, company, currency, cut, trait_gain, trait_boost, rules_version,
       evidence::jsonb AS evidence, server, meta, id, position, received_at,
       coalesce(count, 1) AS count, coalesce(string_to_array(bonuses, E'\t'), '{}') AS bonuses
FROM tollgate_store.payouts;
COMMENT ON VIEW tollgate.payouts IS 'A receipt for each action that was paid or fined. factors[n] is the factor of step n.';

CREATE OR REPLACE VIEW tollgate.skipped_actions WITH (security_invoker) AS
SELECT world, player, cause AS action_id, at, data ->> 'action' AS action, data ->> 'reason' AS reason,
       tollgate_store.message(type, data) AS message, (data ->> 'rules_version')::integer AS rules_version,
       server, coalesce(meta, tollgate_store.shared_meta(world, 'events', meta_at)) AS meta, id, position, received_at,
       coalesce((data ->> 'count')::integer, 1) AS count
FROM tollgate_store.events
WHERE type = 'payout.skipped';
COMMENT ON VIEW tollgate.skipped_actions IS 'Each action that was not paid, and why.';

CREATE OR REPLACE VIEW tollgate.refusals WITH (security_invoker) AS
SELECT world, player, cause, cause_type AS request, at, data ->> 'reason' AS reason,
       tollgate_store.message(type, data) AS message, server,
       coalesce(meta, tollgate_store.shared_meta(world, 'events', meta_at)) AS meta, id, position, received_at
FROM tollgate_store.events
WHERE type = 'request.refused';
COMMENT ON VIEW tollgate.refusals IS 'Each request that the rules turned down, and why.';

CREATE OR REPLACE VIEW tollgate.payslips WITH (security_invoker) AS
SELECT world, player, data ->> 'company' AS company, (data ->> 'amount')::numeric AS amount,
       data ->> 'currency' AS currency, cause, at, id, position, received_at, coalesce(sim, false) AS sim
FROM tollgate_store.events
LEFT JOIN tollgate_store.players USING (world, player)
WHERE type = 'payslip.issued';
COMMENT ON VIEW tollgate.payslips IS 'Each wage paid from a company to a wallet.';

CREATE OR REPLACE VIEW tollgate.reversals WITH (security_invoker) AS
SELECT world, player, at, (data ->> 'event')::uuid AS reversed_id, data ->> 'reason' AS reason,
       data #>> '{xp,profession}' AS profession, (data #>> '{xp,amount}')::numeric AS xp, cause, id, position, received_at,
       data ->> 'input' AS reversed_cause,
       EXISTS (SELECT FROM tollgate_store.events AS later
               WHERE later.type = 'reversal.lifted' AND later.data ->> 'event' = events.data ->> 'event'
                 AND later.world = events.world AND later.position > events.position) AS undone
FROM tollgate_store.events
WHERE type = 'reversal.applied';
COMMENT ON VIEW tollgate.reversals IS 'Each payout, move or trade that was clawed back. Its coins are in the ledger, under the same cause.';

CREATE OR REPLACE VIEW tollgate.balances WITH (security_invoker) AS
SELECT world, kind, owner, currency, trim_scale(balance) AS balance
FROM tollgate_store.balances
UNION ALL
SELECT world, kind, owner, currency, 0
FROM (SELECT world, 'player' AS kind, player AS owner FROM tollgate_store.players
      UNION ALL
      SELECT world, 'player', wallet FROM tollgate_store.worlds, unnest(shared_wallets) AS wallet
      WHERE NOT EXISTS (SELECT FROM tollgate_store.players WHERE (player, players.world) = (wallet, worlds.world))
      UNION ALL
      SELECT world, 'company', company FROM tollgate_store.companies
      UNION ALL
      SELECT world, 'group', group_id FROM tollgate_store.group_parts WHERE kind = 'founder') AS account
JOIN tollgate_store.worlds USING (world)
WHERE NOT EXISTS (SELECT FROM tollgate_store.balances AS held
                  WHERE (held.world, held.kind, held.owner, held.currency)
                      = (account.world, account.kind, account.owner, worlds.currency));
COMMENT ON VIEW tollgate.balances IS
    'Every account. For each world and currency they sum to zero, and only system accounts are below it.';

-- Each side of a move has a branch of its own, so that a filter on the owner reaches an index.
CREATE OR REPLACE VIEW tollgate.ledger WITH (security_invoker) AS
WITH payout_moves AS NOT MATERIALIZED (
    SELECT world, at, cause, player, position, received_at, (line - 1)::integer AS leg,
           split_part(move, E'\t', 1) AS from_kind, split_part(move, E'\t', 2) AS from_owner,
           split_part(move, E'\t', 3) AS to_kind, split_part(move, E'\t', 4) AS to_owner,
           split_part(move, E'\t', 5) AS currency, split_part(move, E'\t', 6)::numeric AS amount,
           split_part(move, E'\t', 7) AS reason
    FROM tollgate_store.payouts, unnest(string_to_array(moves, E'\n')) WITH ORDINALITY AS packed (move, line)
), payout_sides AS NOT MATERIALIZED (
    SELECT world, at, cause, player, from_kind AS kind, from_owner AS owner, currency, -amount AS amount, reason,
           position, received_at, leg
    FROM payout_moves
    UNION ALL
    SELECT world, at, cause, player, to_kind, to_owner, currency, amount, reason, position, received_at, leg
    FROM payout_moves
)
SELECT world, at, cause, from_kind AS kind, from_owner AS owner, currency, -amount AS amount, reason,
       position, received_at, leg
FROM tollgate_store.moves
UNION ALL
SELECT world, at, cause, to_kind, to_owner, currency, amount, reason, position, received_at, leg
FROM tollgate_store.moves
UNION ALL
-- The only player in a payout's `moves` is the one who was paid, and that column has an index.
SELECT world, at, cause, 'player', player, currency, amount, reason, position, received_at, leg
FROM payout_sides WHERE kind = 'player'
UNION ALL
-- Postgres skips this branch when a query asks for `kind = 'player'`.
SELECT world, at, cause, kind, owner, currency, amount, reason, position, received_at, leg
FROM payout_sides WHERE kind <> 'player';
COMMENT ON VIEW tollgate.ledger IS 'A signed row for each side of each move. An account''s rows sum to its balance.';
