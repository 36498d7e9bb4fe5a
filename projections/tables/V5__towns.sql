-- The town service's tables. They have a cursor of their own, and nothing in them joins to a wallet.

CREATE TABLE tollgate_store.town_events (LIKE tollgate_store.events);
CREATE INDEX ON tollgate_store.town_events (cause);
CREATE INDEX ON tollgate_store.town_events (world, type);

-- The latest known of each part of a town. A batch merges the keys that it has into `data`.
CREATE TABLE tollgate_store.town_parts (
    world text COLLATE "C",
    town  text COLLATE "C",
    kind  text,
    name  text COLLATE "C",
    data  jsonb NOT NULL,
    PRIMARY KEY (world, town, kind, name)
) WITH (fillfactor = 70);

CREATE TABLE tollgate_store.town_stock (
    world text COLLATE "C",
    town  text COLLATE "C",
    kind  text,
    owner text COLLATE "C",
    item  text COLLATE "C",
    count bigint NOT NULL,
    PRIMARY KEY (world, town, kind, owner, item)
);

CREATE VIEW tollgate.towns AS
SELECT world, town, part.*
FROM tollgate_store.town_parts,
     jsonb_to_record(data) AS part (level integer, power numeric, capacity numeric, defence bigint, nights integer,
                                    fallen boolean, founded_at timestamptz, fell_at timestamptz, fell_by text)
WHERE kind = 'town';
COMMENT ON VIEW tollgate.towns IS 'Each town as it stands. Its defence is without the sentry.';

CREATE VIEW tollgate.town_residents AS
SELECT world, town, name AS player, part.*
FROM tollgate_store.town_parts,
     jsonb_to_record(data) AS part (alive boolean, hunger numeric, thirst numeric, ap integer, q integer, r integer,
                                    joined_at timestamptz, died_at timestamptz, died_of text)
WHERE kind = 'resident';
COMMENT ON VIEW tollgate.town_residents IS 'Everyone who has joined each town, living or dead.';

CREATE VIEW tollgate.town_buildings AS
SELECT world, town, building, q, r, built_at
FROM tollgate_store.town_parts,
     jsonb_to_record(data) AS part (building text, q integer, r integer, built_at timestamptz, standing boolean)
WHERE kind IN ('building', 'pole') AND standing;
COMMENT ON VIEW tollgate.town_buildings IS 'Each building that stands, and each pole. The base is at 0, 0.';

CREATE VIEW tollgate.town_hordes AS
SELECT world, town, name::bigint AS horde, part.*
FROM tollgate_store.town_parts, jsonb_to_record(data) AS part (q integer, r integer, size bigint, gathering integer)
WHERE kind = 'horde' AND size > 0;
COMMENT ON VIEW tollgate.town_hordes IS 'Each horde on the map. gathering is the nights until it marches.';

CREATE VIEW tollgate.town_stock AS
SELECT world, town, kind, owner, item, count FROM tollgate_store.town_stock WHERE count <> 0;
COMMENT ON VIEW tollgate.town_stock IS
    'Items by holder. For each town and item they sum to zero, and only system holders are below it.';

CREATE VIEW tollgate.town_bank AS
SELECT world, town, item, count FROM tollgate.town_stock WHERE kind = 'bank';
COMMENT ON VIEW tollgate.town_bank IS 'What is in each town''s bank.';

CREATE VIEW tollgate.town_nights AS
SELECT world, town, (at AT TIME ZONE sql_zone)::date AS day, tally.day AS day_number, night, attack, defence, breached,
       power, monsters, sentry, residents, fallen, at, cause, id, position, received_at
FROM tollgate_store.town_events
JOIN tollgate_store.worlds USING (world)
CROSS JOIN jsonb_to_record(data) AS tally (town text, day integer, night integer, attack bigint, defence bigint,
    breached bigint, power numeric, monsters bigint, sentry bigint, residents bigint, fallen boolean)
WHERE type = 'night.tallied';
COMMENT ON VIEW tollgate.town_nights IS
    'Each town''s midnights. day is the date that began; night counts the town''s own; power is what was left.';

CREATE VIEW tollgate.town_events AS
SELECT world, data ->> 'town' AS town, player, at, type, data, cause, id, position, received_at
FROM tollgate_store.town_events
WHERE type <> 'request.refused';
COMMENT ON VIEW tollgate.town_events IS 'All that has happened in each town.';

-- Apart from `refusals`, whose position would not only rise if it counted two logs that move apart.
CREATE VIEW tollgate.town_refusals AS
SELECT world, player, cause, cause_type AS request, at, data ->> 'reason' AS reason, data ->> 'message' AS message,
       server, meta, id, position, received_at
FROM tollgate_store.town_events
WHERE type = 'request.refused';
COMMENT ON VIEW tollgate.town_refusals IS 'Each request that the town rules turned down, and why.';
