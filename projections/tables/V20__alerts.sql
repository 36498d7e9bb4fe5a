-- What the view `alerts` reads, and the webhook's queue.

-- A projector takes this lock first, so none is half way through a batch.
LOCK tollgate_store.cursors;

-- Four steps to each doubling. It orders a day's rows by size, and changes so seldom that most updates stay in place,
-- which an index on the amount would prevent.
CREATE FUNCTION tollgate_store.magnitude(amount numeric) RETURNS smallint LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN floor(4 * ln(amount::float8 + 1e-7) / ln(2::float8));

-- What faucets paid out on each local day, before any reversal. Each coin counts once for each kind that it has:
-- `total`, the `faucet` that paid it, the `key` that granted it, and the `player` who got it.
CREATE TABLE tollgate_store.faucet_days (
    day         date,
    magnitude   smallint NOT NULL,
    -- Of the last input that added to it.
    received_at timestamptz NOT NULL,
    world       text COLLATE "C",
    currency    text COLLATE "C",
    kind        text COLLATE "C",
    -- Empty for `total`.
    subject     text COLLATE "C",
    amount      numeric NOT NULL,
    PRIMARY KEY (subject, world, kind, currency, day)
) WITH (fillfactor = 70);
CREATE INDEX ON tollgate_store.faucet_days (world, kind, day, currency, magnitude);
CALL tollgate_store.protect_table('faucet_days');

-- The book's section `alerts`, so that judging a day does not parse a whole book. No earlier book has one.
ALTER TABLE tollgate_store.rule_books ADD alerts jsonb;

CREATE INDEX ON tollgate_store.inputs (world, (data ->> 'alert')) WHERE type = 'alert.closed';
CREATE INDEX ON tollgate_store.inputs (world, (data ->> 'key'), position) WHERE type IN ('grants.paused', 'grants.resumed');

-- The next two are no projections. With no column called `world`, start_over() leaves them alone.

-- When a console first ran with a webhook. What happened before that is not sent.
CREATE TABLE tollgate_store.webhook_start (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    since    timestamptz NOT NULL
);

-- A row stays once it is finished, so that its alert is never queued again.
CREATE TABLE tollgate_store.webhook_messages (
    in_world     text COLLATE "C",
    alert        text COLLATE "C",
    body         text NOT NULL,
    queued_at    timestamptz NOT NULL DEFAULT now(),
    attempts     integer NOT NULL DEFAULT 0,
    -- Null once it is delivered or given up.
    due_at       timestamptz DEFAULT now(),
    delivered_at timestamptz,
    -- Why the last attempt failed.
    problem      text,
    PRIMARY KEY (in_world, alert)
);
CREATE INDEX ON tollgate_store.webhook_messages (due_at) WHERE delivered_at IS NULL;
