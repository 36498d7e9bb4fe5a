-- Sums that spare the reports and the console from reading every receipt or every move.

-- A player's row is rewritten by each batch that they act in, so these counts cost no further row.
ALTER TABLE tollgate_store.players
    ADD actions    bigint NOT NULL DEFAULT 0,
    ADD afk        bigint NOT NULL DEFAULT 0,
    ADD placed     bigint NOT NULL DEFAULT 0,
    ADD same_block bigint NOT NULL DEFAULT 0,
    ADD acted_at   timestamptz;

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

CREATE OR REPLACE VIEW tollgate.daily_flows AS
SELECT world, (quarter AT TIME ZONE sql_zone)::date AS day, account, flow.currency, sim,
       trim_scale(sum(faucet)) AS faucet, trim_scale(sum(sink)) AS sink
FROM (SELECT world, quarter, account, currency, sim, faucet, sink
      FROM tollgate_store.income
      CROSS JOIN LATERAL (VALUES ('labour', net + tax, 0), ('tax', 0, tax)) AS side (account, faucet, sink)
      UNION ALL
      TABLE tollgate_store.flows) AS flow
JOIN tollgate_store.worlds USING (world)
WHERE faucet + sink > 0
GROUP BY 1, 2, 3, 4, 5;

CREATE OR REPLACE VIEW tollgate.suspected_farmers AS
SELECT world, player, name, coalesce(sim, false) AS sim, actions, afk, placed, same_block,
       round((afk + placed + same_block)::numeric / actions, 6) AS share, acted_at AS last_at
FROM tollgate_store.players
WHERE actions >= 50 AND (afk + placed + same_block) * 2 >= actions;

CREATE VIEW tollgate.gate_savings AS
SELECT world, (quarter AT TIME ZONE sql_zone)::date AS day, reason, gated.currency, sim,
       sum(actions)::bigint AS actions, trim_scale(sum(base)) AS base
FROM tollgate_store.gated
JOIN tollgate_store.worlds USING (world)
GROUP BY 1, 2, 3, 4, 5;
COMMENT ON VIEW tollgate.gate_savings IS
    'Actions skipped as afk, placed_block or already_explored, and their base pay. No step was run for them.';

CALL tollgate_store.start_over();
CALL tollgate_store.protect();
