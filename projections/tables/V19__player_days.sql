-- What each player did and got on each day, and the signs of cheating. See src/batch/days.
-- These are filled when the rows are made again.

-- A day is a date in the world's zone.
CREATE TABLE tollgate_store.player_days (
    world       text COLLATE "C",
    player      text COLLATE "C",
    day         date,
    -- Paid or skipped, but for shares of a party's work.
    actions     bigint NOT NULL,
    -- The minutes in which they did anything themselves. It is 0 on a day when they only got something.
    minutes     integer NOT NULL,
    -- Each is {"coin": "12.5"}: what came from faucets, and what came from other players and groups.
    income      jsonb NOT NULL,
    received    jsonb NOT NULL,
    -- What actions paid, in the currency of the day's first pay.
    currency    text COLLATE "C",
    pay         numeric NOT NULL,
    -- A bit for each five minutes of the day that had an action, and how many are set.
    worked      bytea NOT NULL,
    spells      integer NOT NULL,
    -- The longest run of actions at a steady beat. The spread is in thousandths of the usual gap.
    beat_ms     integer NOT NULL,
    beats       integer NOT NULL,
    beat_spread integer NOT NULL,
    -- Moves from one block to another. The other two are how many of 1,024 bits the blocks, and the pairs of them, hash to.
    steps       integer NOT NULL,
    place_bits  integer NOT NULL,
    step_bits   integer NOT NULL,
    -- The next three are indexed, so they seldom change, and Postgres can update the row in place.
    -- A fixed random number, by which a day's players are sampled. It is null until they have acted.
    draw        integer,
    -- The power of two of the pay for five minutes, in millionths. It is null in the first half hour of work.
    pace        integer,
    -- Whether the hours, the beat or the steps are near a sign.
    notable     boolean NOT NULL,
    -- All that the projector needs to go on with the day.
    state       bytea NOT NULL,
    PRIMARY KEY (player, world, day)
) WITH (fillfactor = 45);
-- Each is partial, so that no look-up of one player's day can use it. The planner takes a new day for an empty one, and
-- would read all of its players for each of them.
CREATE INDEX ON tollgate_store.player_days (world, day, draw) WHERE draw IS NOT NULL;
CREATE INDEX ON tollgate_store.player_days (world, day, pace) WHERE pace IS NOT NULL;
CREATE INDEX ON tollgate_store.player_days (world, day) WHERE notable;

-- What a player gave to another for nothing in their own first week, and what they got from that player in the same way.
CREATE TABLE tollgate_store.newcomer_gifts (
    world    text COLLATE "C",
    newcomer text COLLATE "C",
    other    text COLLATE "C",
    currency text COLLATE "C",
    gave     numeric NOT NULL,
    got      numeric NOT NULL,
    first_at timestamptz NOT NULL,
    last_at  timestamptz NOT NULL,
    PRIMARY KEY (world, other, currency, newcomer)
);

CALL tollgate_store.protect_table('player_days');
CALL tollgate_store.protect_table('newcomer_gifts');
