-- The private tables. Only the projector writes them, and it can make them all again from the logs.
-- Ids sort by their bytes, as they do in the services, whatever the database's own collation.

CREATE TABLE tollgate_store.cursors (
    partition integer,
    -- The log that is followed, and its sequence number, which each batch compares and sets.
    log       text,
    seq       bigint NOT NULL,
    cursors   jsonb NOT NULL,
    PRIMARY KEY (partition, log)
);

-- What games sent and the clock struck. An action is left out: its receipt or its skip stands for it.
CREATE TABLE tollgate_store.inputs (
    position    bigint NOT NULL,
    at          timestamptz NOT NULL,
    received_at timestamptz NOT NULL,
    world       text COLLATE "C" NOT NULL,
    player      text COLLATE "C",
    id          text COLLATE "C" NOT NULL,
    server      text,
    key         text,
    type        text NOT NULL,
    data        jsonb,
    meta        jsonb
);
CREATE INDEX ON tollgate_store.inputs (player);
CREATE INDEX ON tollgate_store.inputs USING brin (position, received_at) WITH (autosummarize = on);
CREATE INDEX ON tollgate_store.inputs (world) WHERE type IN ('rules.scheduled', 'rules.unscheduled');

-- One row an action, and most of the database: its ledger rows are a view, and its indexes are few.
CREATE TABLE tollgate_store.payouts (
    position      bigint NOT NULL,
    at            timestamptz NOT NULL,
    received_at   timestamptz NOT NULL,
    id            uuid NOT NULL,
    world         text COLLATE "C" NOT NULL,
    player        text COLLATE "C" NOT NULL,
    cause         text COLLATE "C" NOT NULL,
    server        text,
    meta          jsonb,
    action        text NOT NULL,
    profession    text NOT NULL,
    base          numeric NOT NULL,
    -- An array literal: a fifth of the bytes of a numeric[].
    factors       text NOT NULL,
    clamped       boolean NOT NULL,
    multiplier    numeric NOT NULL,
    gross         numeric NOT NULL,
    tax           numeric NOT NULL,
    net           numeric NOT NULL,
    xp            numeric NOT NULL,
    cut           numeric NOT NULL,
    company       text COLLATE "C",
    currency      text COLLATE "C" NOT NULL,
    trait_boost   boolean NOT NULL,
    trait_gain    integer NOT NULL,
    rules_version integer NOT NULL,
    evidence      text NOT NULL
);
CREATE INDEX ON tollgate_store.payouts USING hash (cause);
CREATE INDEX ON tollgate_store.payouts (player);
CREATE INDEX ON tollgate_store.payouts USING brin (position, received_at) WITH (autosummarize = on);

-- A null bedtime is a player who passed out.
CREATE TABLE tollgate_store.nights (
    position    bigint NOT NULL,
    at          timestamptz NOT NULL,
    received_at timestamptz NOT NULL,
    id          uuid NOT NULL,
    bedtime     timestamptz,
    day         integer NOT NULL,
    levels      integer NOT NULL,
    world       text COLLATE "C" NOT NULL,
    player      text COLLATE "C" NOT NULL,
    cause       text COLLATE "C" NOT NULL,
    energy      numeric
);
CREATE INDEX ON tollgate_store.nights (player);

-- An import's skills.imported and jobs.imported. Either may be null, and the position is the first one's.
CREATE TABLE tollgate_store.imports (
    position        bigint NOT NULL,
    at              timestamptz NOT NULL,
    received_at     timestamptz NOT NULL,
    world           text COLLATE "C" NOT NULL,
    player          text COLLATE "C",
    cause           text COLLATE "C" NOT NULL,
    server          text,
    meta            jsonb,
    skills_position bigint,
    skills_id       uuid,
    skills          text,
    jobs_position   bigint,
    jobs_id         uuid,
    jobs            text
);
CREATE INDEX ON tollgate_store.imports USING hash (cause);
CREATE INDEX ON tollgate_store.imports (player);
CREATE INDEX ON tollgate_store.imports USING brin (skills_position, jobs_position, received_at) WITH (autosummarize = on);

-- Every other derived event.
CREATE TABLE tollgate_store.events (
    position    bigint NOT NULL,
    at          timestamptz NOT NULL,
    received_at timestamptz NOT NULL,
    id          uuid NOT NULL,
    world       text COLLATE "C" NOT NULL,
    player      text COLLATE "C",
    cause       text COLLATE "C" NOT NULL,
    server      text,
    meta        jsonb,
    type        text NOT NULL,
    cause_type  text NOT NULL,
    data        jsonb NOT NULL
);
CREATE INDEX ON tollgate_store.events (cause);
CREATE INDEX ON tollgate_store.events (player);
CREATE INDEX ON tollgate_store.events ((id::text)) WHERE type = 'level.reached';
CREATE INDEX ON tollgate_store.events USING brin (position, received_at) WITH (autosummarize = on);

-- Every move of money that is not a payout's.
CREATE TABLE tollgate_store.moves (
    position    bigint NOT NULL,
    at          timestamptz NOT NULL,
    received_at timestamptz NOT NULL,
    world       text COLLATE "C" NOT NULL,
    cause       text COLLATE "C" NOT NULL,
    from_kind   text NOT NULL,
    from_owner  text COLLATE "C" NOT NULL,
    to_kind     text NOT NULL,
    to_owner    text COLLATE "C" NOT NULL,
    currency    text COLLATE "C" NOT NULL,
    amount      numeric NOT NULL,
    reason      text NOT NULL
);
CREATE INDEX ON tollgate_store.moves (from_owner, at);
CREATE INDEX ON tollgate_store.moves (to_owner);
-- After an import, one system account is all that a sample sees, and each player's lookup would read every move.
ALTER TABLE tollgate_store.moves ALTER from_owner SET (n_distinct = 100000), ALTER to_owner SET (n_distinct = 100000);

-- The next four are updated by every batch. Spare room in each page, and no index on what changes, let
-- Postgres do that in place.
CREATE TABLE tollgate_store.balances (
    world    text COLLATE "C",
    kind     text COLLATE "C",
    owner    text COLLATE "C",
    currency text COLLATE "C",
    balance  numeric NOT NULL,
    PRIMARY KEY (owner, world, kind, currency)
) WITH (fillfactor = 45);

CREATE TABLE tollgate_store.players (
    world         text COLLATE "C",
    player        text COLLATE "C",
    first_seen    timestamptz,
    last_seen     timestamptz,
    name          text,
    sim           boolean,
    clocked_in    boolean,
    reveal_tokens bigint NOT NULL,
    -- Null until an event sets it, at the position that follows. A later night outranks it.
    energy        numeric,
    energy_as_of  bigint,
    sleep_points  bigint,
    -- Signs of farming. The row is rewritten by each batch that they act in, so these cost no further row.
    actions       bigint NOT NULL DEFAULT 0,
    afk           bigint NOT NULL DEFAULT 0,
    placed        bigint NOT NULL DEFAULT 0,
    same_block    bigint NOT NULL DEFAULT 0,
    acted_at      timestamptz,
    PRIMARY KEY (player, world)
) WITH (fillfactor = 45);
-- The rollups ask who is a sim in every batch, and must not read all the players for that.
CREATE INDEX ON tollgate_store.players (player, world) WHERE sim;

-- A batch sends null for "as it was", so an empty employer and a slot of 0 stand for none.
CREATE TABLE tollgate_store.jobs (
    world        text COLLATE "C",
    player       text COLLATE "C",
    profession   text COLLATE "C",
    xp           numeric NOT NULL,
    trait_points bigint NOT NULL,
    rank         text COLLATE "C",
    mastery      text COLLATE "C",
    employer     text COLLATE "C",
    slotted_at   bigint,
    PRIMARY KEY (player, world, profession)
) WITH (fillfactor = 45);

CREATE TABLE tollgate_store.skills (
    world  text COLLATE "C",
    player text COLLATE "C",
    skill  text COLLATE "C",
    xp     numeric NOT NULL,
    level  integer,
    PRIMARY KEY (player, world, skill)
) WITH (fillfactor = 45);

-- What a player holds that is not a job: a bought slot, a timed item, an ability's cooldown.
CREATE TABLE tollgate_store.holdings (
    world      text COLLATE "C",
    player     text COLLATE "C",
    kind       text COLLATE "C",
    profession text COLLATE "C",
    name       text COLLATE "C",
    level      integer,
    until      timestamptz,
    PRIMARY KEY (player, world, kind, profession, name)
);

CREATE TABLE tollgate_store.companies (
    world      text COLLATE "C",
    company    text COLLATE "C",
    charter    text NOT NULL,
    profession text NOT NULL,
    founder    text COLLATE "C" NOT NULL,
    founded_at timestamptz NOT NULL,
    PRIMARY KEY (world, company)
);

CREATE TABLE tollgate_store.worlds (
    world         text COLLATE "C" PRIMARY KEY,
    partition     integer NOT NULL,
    clock         text NOT NULL,
    zone          text NOT NULL,
    created_at    timestamptz NOT NULL,
    struck_at     timestamptz NOT NULL,
    -- The zone that local dates are worked out in.
    sql_zone      text NOT NULL,
    day           integer NOT NULL DEFAULT 0,
    -- From the current book.
    rules_version integer NOT NULL DEFAULT 0,
    currency      text COLLATE "C",
    free_slots    integer,
    mastery_rank  text COLLATE "C",
    trait_step    numeric,
    trait_points  bigint,
    trait_max     numeric,
    preset        text,
    first_level   integer,
    level_xp      numeric[],
    max_energy    numeric,
    sleep_points  bigint,
    closed_at     timestamptz
);

-- Postgres may lack a zone that the clock has, and one such world must not break a view for all the others.
CREATE FUNCTION tollgate_store.zone_or_utc(zone text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    PERFORM now() AT TIME ZONE zone;
    RETURN zone;
EXCEPTION WHEN invalid_parameter_value THEN
    RETURN 'UTC';
END
$$;

CREATE TABLE tollgate_store.rule_books (
    world        text COLLATE "C",
    version      integer,
    published_at timestamptz NOT NULL,
    cause        text NOT NULL,
    note         text,
    -- Not jsonb, which would lose the order of professions.
    book         json NOT NULL,
    -- Its `payout.chain`, which every batch with a damped payout reads.
    chain        json NOT NULL,
    PRIMARY KEY (world, version)
);

-- The parts of each world's current book that the views join to. A rank that the book has dropped stays, with
-- no place, since players may hold it.
CREATE TABLE tollgate_store.ranks (
    world  text COLLATE "C",
    rank   text COLLATE "C",
    place  integer,
    xp     numeric NOT NULL,
    factor numeric NOT NULL,
    PRIMARY KEY (world, rank)
);

CREATE TABLE tollgate_store.entries (
    world      text COLLATE "C",
    section    text,
    name       text COLLATE "C",
    place      integer NOT NULL,
    definition jsonb NOT NULL,
    PRIMARY KEY (world, section, name)
);

-- Records a book, and makes it the world's current one. Its tables go by the search path, as the projector's
-- own statements do, so that a temporary copy can stand in for each.
CREATE PROCEDURE tollgate_store.adopt_book(in_world text, in_at timestamptz, in_cause text, in_note text, in_book json)
LANGUAGE sql AS $$
    UPDATE worlds
    SET rules_version = rules_version + 1,
        currency      = in_book #>> '{payout,currency}',
        free_slots    = (in_book #>> '{payout,slots,free}')::integer,
        mastery_rank  = in_book #>> '{payout,masteries,rank}',
        trait_step    = (in_book #>> '{payout,traits,step}')::numeric,
        trait_points  = (in_book #>> '{payout,traits,points_per_step}')::bigint,
        trait_max     = (in_book #>> '{payout,traits,max}')::numeric
    WHERE world = in_world;

    UPDATE worlds
    SET preset       = chosen.name,
        first_level  = coalesce((chosen.tables #>> '{levels,first}')::integer, 0),
        level_xp     = ARRAY(SELECT xp::numeric FROM json_array_elements_text(chosen.tables #> '{levels,xp}') AS xp),
        max_energy   = (chosen.tables #>> '{energy,max}')::numeric,
        sleep_points = (chosen.tables #>> '{sleep_points,max}')::bigint
    FROM (SELECT name, in_book #> ARRAY['progression', 'presets', name] AS tables
          FROM json_extract_path_text(in_book, 'progression', 'preset') AS name) AS chosen
    WHERE world = in_world;

    INSERT INTO rule_books
    SELECT world, rules_version, in_at, in_cause, in_note, in_book, in_book #> '{payout,chain}' FROM worlds WHERE world = in_world;

    UPDATE ranks SET place = NULL WHERE world = in_world;
    INSERT INTO ranks
    SELECT in_world, key, ordinality, (value ->> 'xp')::numeric, (value ->> 'factor')::numeric
    FROM json_each(in_book -> 'ranks') WITH ORDINALITY
    ON CONFLICT (world, rank) DO UPDATE SET place = excluded.place, xp = excluded.xp, factor = excluded.factor;

    DELETE FROM entries WHERE world = in_world;
    INSERT INTO entries
    SELECT in_world, section, key, ordinality, value::jsonb
    FROM unnest(ARRAY['professions', 'shop']) AS section, json_each(in_book -> section) WITH ORDINALITY
    UNION ALL
    SELECT in_world, 'skills', key, ordinality, value::jsonb
    FROM json_each(in_book #> ARRAY['progression', 'presets', in_book #>> '{progression,preset}', 'skills']) WITH ORDINALITY;
$$;

-- Empties every projection, so that the projector starts again from the logs' beginnings. Analysts keep their rights.
CREATE PROCEDURE tollgate_store.start_over() LANGUAGE plpgsql AS $$
BEGIN
    -- First, as the projector takes it first.
    LOCK tollgate_store.cursors;
    EXECUTE (SELECT 'TRUNCATE tollgate_store.progress, tollgate_store.cursors, ' || string_agg(attrelid::regclass::text, ', ')
             FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid AND attname = 'world'
             WHERE relnamespace = 'tollgate_store'::regnamespace AND relkind = 'r');
END
$$;
REVOKE ALL ON PROCEDURE tollgate_store.start_over FROM PUBLIC;
