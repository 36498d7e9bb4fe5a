-- Items, the market, groups and charges. No earlier history has any, so no row needs mending.
-- What reports filter on has a plain column: under row security, a test of a JSON field reaches no index.

-- A projector takes this lock first, so none is half way through a batch.
LOCK tollgate_store.cursors;

-- A move's place among those of its event, from 0. Each earlier event had one.
ALTER TABLE tollgate_store.moves ADD leg integer NOT NULL DEFAULT 0;

-- Every move of an inventory's items.
CREATE TABLE tollgate_store.item_moves (
    position    bigint NOT NULL,
    at          timestamptz NOT NULL,
    received_at timestamptz NOT NULL,
    count       bigint NOT NULL,
    leg         integer NOT NULL,
    world       text COLLATE "C" NOT NULL,
    cause       text COLLATE "C" NOT NULL,
    from_kind   text NOT NULL,
    from_owner  text COLLATE "C" NOT NULL,
    to_kind     text NOT NULL,
    to_owner    text COLLATE "C" NOT NULL,
    item        text COLLATE "C" NOT NULL,
    instance    text COLLATE "C",
    reason      text NOT NULL
);
CREATE INDEX ON tollgate_store.item_moves (from_owner);
CREATE INDEX ON tollgate_store.item_moves (to_owner);
CREATE INDEX ON tollgate_store.item_moves (item);
CREATE INDEX ON tollgate_store.item_moves (instance) WHERE instance IS NOT NULL;
-- As for `moves`.
ALTER TABLE tollgate_store.item_moves ALTER from_owner SET (n_distinct = 100000), ALTER to_owner SET (n_distinct = 100000);

-- A row stays at zero, so that it is updated in place when the item comes back.
CREATE TABLE tollgate_store.inventories (
    world text COLLATE "C",
    kind  text COLLATE "C",
    owner text COLLATE "C",
    item  text COLLATE "C",
    count bigint NOT NULL,
    PRIMARY KEY (owner, world, kind, item)
) WITH (fillfactor = 45);
CREATE INDEX ON tollgate_store.inventories (item, world);

-- A batch sends null for "as it was". One that a system account holds is gone.
CREATE TABLE tollgate_store.instances (
    world      text COLLATE "C",
    instance   text COLLATE "C",
    item       text COLLATE "C" NOT NULL,
    properties jsonb,
    made_at    timestamptz,
    kind       text COLLATE "C",
    owner      text COLLATE "C",
    PRIMARY KEY (instance, world)
);
CREATE INDEX ON tollgate_store.instances (owner);
CREATE INDEX ON tollgate_store.instances (item, world);

CREATE TABLE tollgate_store.orders (
    position  bigint NOT NULL,
    placed_at timestamptz NOT NULL,
    until     timestamptz,
    closed_at timestamptz,
    count     bigint NOT NULL,
    unfilled  bigint NOT NULL,
    world     text COLLATE "C" NOT NULL,
    id        text COLLATE "C" NOT NULL,
    player    text COLLATE "C" NOT NULL,
    side      text NOT NULL,
    item      text COLLATE "C" NOT NULL,
    currency  text COLLATE "C" NOT NULL,
    price     numeric NOT NULL,
    status    text COLLATE "C" NOT NULL
);
-- Only an open order changes, so this index grows with the book and not with history.
CREATE INDEX ON tollgate_store.orders (id) WHERE status = 'open';
CREATE INDEX ON tollgate_store.orders (player, status);
CREATE INDEX ON tollgate_store.orders (item, world, status);

CREATE TABLE tollgate_store.trades (
    position    bigint NOT NULL,
    at          timestamptz NOT NULL,
    received_at timestamptz NOT NULL,
    count       bigint NOT NULL,
    id          uuid NOT NULL,
    reversed    boolean NOT NULL DEFAULT false,
    world       text COLLATE "C" NOT NULL,
    cause       text COLLATE "C" NOT NULL,
    item        text COLLATE "C" NOT NULL,
    instance    text COLLATE "C",
    currency    text COLLATE "C" NOT NULL,
    price       numeric NOT NULL,
    fee         numeric NOT NULL,
    buyer       text COLLATE "C" NOT NULL,
    seller      text COLLATE "C" NOT NULL,
    buy_order   text COLLATE "C" NOT NULL,
    sell_order  text COLLATE "C" NOT NULL,
    -- Null for an auction.
    resting     text
);
CREATE INDEX ON tollgate_store.trades (item, world, at);
CREATE INDEX ON tollgate_store.trades (buyer);
CREATE INDEX ON tollgate_store.trades (seller);

-- The trades that stand, by quarter hour. `open` is the price at `first_at`, and `close` the one at `last_at`.
CREATE TABLE tollgate_store.prices (
    world    text COLLATE "C",
    item     text COLLATE "C",
    currency text COLLATE "C",
    quarter  timestamptz,
    first_at timestamptz NOT NULL,
    last_at  timestamptz NOT NULL,
    trades   bigint NOT NULL,
    volume   bigint NOT NULL,
    total    numeric NOT NULL,
    open     numeric NOT NULL,
    high     numeric NOT NULL,
    low      numeric NOT NULL,
    close    numeric NOT NULL,
    PRIMARY KEY (item, world, currency, quarter)
) WITH (fillfactor = 70);
CREATE INDEX ON tollgate_store.prices (world, quarter);

-- Each open hold, offer, auction, bid and delivery, with the data of the event that opened it. A bid has its auction's id.
CREATE TABLE tollgate_store.deals (
    world     text COLLATE "C",
    kind      text COLLATE "C",
    id        text COLLATE "C",
    player    text COLLATE "C" NOT NULL,
    -- Who an offer is made to.
    taker     text COLLATE "C",
    -- Of an auction or a delivery.
    item      text COLLATE "C",
    opened_at timestamptz NOT NULL,
    position  bigint NOT NULL,
    data      jsonb NOT NULL,
    PRIMARY KEY (id, world, kind)
);
CREATE INDEX ON tollgate_store.deals (player);
CREATE INDEX ON tollgate_store.deals (taker) WHERE taker IS NOT NULL;
CREATE INDEX ON tollgate_store.deals (item, world) WHERE item IS NOT NULL;

-- An open group's founder, each of its members and each role that it has defined, with the latest event about that.
CREATE TABLE tollgate_store.group_parts (
    world    text COLLATE "C",
    group_id text COLLATE "C",
    kind     text COLLATE "C",
    name     text COLLATE "C",
    at       timestamptz NOT NULL,
    data     jsonb NOT NULL,
    PRIMARY KEY (group_id, world, kind, name)
);
CREATE INDEX ON tollgate_store.group_parts (name);

-- Each charge that still runs, or has arrears.
CREATE TABLE tollgate_store.charges (
    world      text COLLATE "C",
    id         text COLLATE "C",
    reason     text NOT NULL,
    from_kind  text NOT NULL,
    from_owner text COLLATE "C" NOT NULL,
    to_kind    text NOT NULL,
    to_owner   text COLLATE "C" NOT NULL,
    currency   text COLLATE "C" NOT NULL,
    amount     numeric NOT NULL,
    every_days bigint NOT NULL,
    first_day  bigint NOT NULL,
    opened_at  timestamptz NOT NULL,
    arrears    numeric NOT NULL DEFAULT 0,
    stopped    boolean NOT NULL DEFAULT false,
    PRIMARY KEY (id, world)
) WITH (fillfactor = 45);
CREATE INDEX ON tollgate_store.charges (from_owner);
CREATE INDEX ON tollgate_store.charges (to_owner);

-- What protect() does, for these tables alone. It would also grant again each view that was revoked from an analyst.
DO $$
DECLARE
    added text;
    analyst name;
BEGIN
    FOREACH added IN ARRAY '{item_moves,inventories,instances,orders,trades,prices,deals,group_parts,charges}'::text[] LOOP
        EXECUTE format('ALTER TABLE tollgate_store.%I ENABLE ROW LEVEL SECURITY', added);
        EXECUTE format('CREATE POLICY own_worlds ON tollgate_store.%I FOR SELECT
                        USING ((SELECT tollgate_store.readable_worlds()) IS NULL
                               OR world = ANY ((SELECT tollgate_store.readable_worlds())::text[]))', added);
        FOR analyst IN SELECT rolname FROM tollgate_store.analysts JOIN pg_roles ON rolname = role LOOP
            EXECUTE format('GRANT SELECT ON tollgate_store.%I TO %I', added, analyst);
        END LOOP;
    END LOOP;
END
$$;
