-- These are filled when the rows are made again, as projection version 6.

-- A projector takes this lock first, so none is half way through a batch.
LOCK tollgate_store.cursors;

-- On an action's receipt or skip: its place, tool and effort. See src/batch/actions.rs.
ALTER TABLE tollgate_store.payouts ADD detail text;
ALTER TABLE tollgate_store.events ADD detail text;
ALTER TABLE tollgate_store.town_events ADD detail text;

-- Each is null until an event sets it. As with energy, a later night outranks the health.
ALTER TABLE tollgate_store.players ADD health numeric, ADD health_as_of bigint, ADD worship_points bigint,
                                   ADD run_steps bigint, ADD ran_at timestamptz, ADD last_zone text;
ALTER TABLE tollgate_store.nights ADD health numeric;

-- `night_position` is that of the last event before the latest night's end, which took away every buff.
ALTER TABLE tollgate_store.worlds ADD night_position bigint NOT NULL DEFAULT 0, ADD passive_rank text COLLATE "C";

-- By tool: all that the cost of a swing depends on. Edition 1 did not record that cost.
ALTER TABLE tollgate_store.rule_books ADD swings jsonb;

-- How far a player has come with a goal in one period. Days are counted from 1970.
CREATE TABLE tollgate_store.tallies (
    world      text COLLATE "C" NOT NULL,
    player     text COLLATE "C" NOT NULL,
    goal       text COLLATE "C" NOT NULL,
    -- Null for a goal that never resets.
    period     integer,
    started    boolean NOT NULL,
    completed  boolean NOT NULL,
    -- Both are null until it advances. The count is in the step after those that are done.
    steps_done integer,
    count      numeric,
    -- For a streak: the days that counted.
    days       integer[] NOT NULL,
    UNIQUE NULLS NOT DISTINCT (player, world, goal, period)
) WITH (fillfactor = 45);

-- The traits that have counts of their own.
CREATE TABLE tollgate_store.traits (
    world      text COLLATE "C",
    player     text COLLATE "C",
    profession text COLLATE "C",
    trait      text COLLATE "C",
    points     bigint NOT NULL,
    PRIMARY KEY (player, world, profession, trait)
) WITH (fillfactor = 45);

-- The views of a player's state read the latest of these, and must not go through all of the player's events.
CREATE INDEX ON tollgate_store.events (player, type, position)
WHERE type IN ('ability.used', 'achievement.earned', 'achievement.lost', 'attack.dodged', 'damage.taken', 'dodge.armed', 'freeze.changed',
               'level.lost', 'level.reached', 'loot.drawn', 'meal.eaten', 'perk.gained', 'perk.lost',
               'standing.changed', 'ward.raised');
CREATE INDEX ON tollgate_store.inputs (id) WHERE type = 'follow_up.arrived';

-- What protect() does, for these tables alone. It would also grant again each view that was revoked from an analyst.
DO $$
DECLARE
    added text;
    analyst name;
BEGIN
    FOREACH added IN ARRAY '{tallies,traits}'::text[] LOOP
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
