-- These columns are filled when the rows are made again, as projection version 2.

-- A projector takes this lock first, so none is half way through a batch.
LOCK tollgate_store.cursors;

-- The current book's shared wallet, and each that any of the world's books has named.
ALTER TABLE tollgate_store.worlds ADD shared_wallet text COLLATE "C",
                                  ADD shared_wallets text[] COLLATE "C" NOT NULL DEFAULT '{}';

-- On a player's row: their part of the companies' balances, and what their `debt:` account is below zero.
ALTER TABLE tollgate_store.balances ADD owed numeric NOT NULL DEFAULT 0, ADD debt numeric NOT NULL DEFAULT 0;

-- From here `faucet` and `sink` are net of these. All debts share the account `debt`, and the account `transfers` has
-- what passed between sims and people.
ALTER TABLE tollgate_store.flows ADD clawed_back numeric NOT NULL DEFAULT 0, ADD refunded numeric NOT NULL DEFAULT 0;

-- The part of `net` that has been reversed since.
ALTER TABLE tollgate_store.income ADD reversed numeric NOT NULL DEFAULT 0;

ALTER TABLE tollgate_store.nights ADD fine numeric NOT NULL DEFAULT 0;

-- For the time that a player's timers are read at: the `at` of the event that arrived last, and of the latest reversal
-- that cut a timer short.
ALTER TABLE tollgate_store.players ADD arrived_at timestamptz, ADD revoked_at timestamptz;
