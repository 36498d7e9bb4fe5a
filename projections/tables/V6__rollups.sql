-- Sums that spare the reports and the console from reading every receipt or every move.

CREATE TABLE tollgate_store.income (
    world       text COLLATE "C",
    quarter     timestamptz,
    profession  text COLLATE "C",
    currency    text COLLATE "C",
    sim         boolean,
    actions     bigint NOT NULL,
    net         numeric NOT NULL,
    tax         numeric NOT NULL,
    xp          numeric NOT NULL,
    cut         numeric NOT NULL,
    -- What each damper withheld.
    pattern     numeric NOT NULL,
    diminishing numeric NOT NULL,
    hoarding    numeric NOT NULL,
    PRIMARY KEY (world, quarter, profession, currency, sim)
) WITH (fillfactor = 70);

CREATE TABLE tollgate_store.progress (
    partition    integer PRIMARY KEY,
    received_at  timestamptz NOT NULL,
    projected_at timestamptz NOT NULL
);

-- What left and entered each system account, but for payouts, which are in `income`.
CREATE TABLE tollgate_store.flows (
    world    text COLLATE "C",
    quarter  timestamptz,
    account  text COLLATE "C",
    currency text COLLATE "C",
    sim      boolean,
    faucet   numeric NOT NULL,
    sink     numeric NOT NULL,
    PRIMARY KEY (world, quarter, account, currency, sim)
) WITH (fillfactor = 70);

-- Actions that were stopped as farming, and their base pay under the book of the time.
CREATE TABLE tollgate_store.gated (
    world    text COLLATE "C",
    quarter  timestamptz,
    reason   text COLLATE "C",
    currency text COLLATE "C",
    sim      boolean,
    actions  bigint NOT NULL,
    base     numeric NOT NULL,
    PRIMARY KEY (world, quarter, reason, currency, sim)
) WITH (fillfactor = 70);

-- How many inputs a world has had, and the ids of its players' last few, oldest first. It stands in for an index on
-- position, which every receipt would have to pay for.
CREATE TABLE tollgate_store.latest (
    world  text COLLATE "C" PRIMARY KEY,
    inputs bigint NOT NULL,
    ids    text[] NOT NULL
) WITH (fillfactor = 45);

-- No projection: the logs cannot give it again. With no column called `world`, start_over() leaves it alone.
CREATE TABLE tollgate_store.audits (
    ended_at   timestamptz NOT NULL DEFAULT clock_timestamp(),
    -- Null for every world.
    only_world text,
    -- Whether it reported on one player or one period only.
    narrowed   boolean NOT NULL,
    payouts    bigint NOT NULL,
    mismatches bigint NOT NULL
);
