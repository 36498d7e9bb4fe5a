-- Towns. What joins them to wallets and inventories is in links.sql.

CREATE OR REPLACE VIEW tollgate.towns WITH (security_invoker) AS
SELECT world, town, part.*
FROM tollgate_store.town_parts,
     jsonb_to_record(data) AS part (level integer, power numeric, capacity numeric, defence bigint, nights integer,
                                    fallen boolean, founded_at timestamptz, fell_at timestamptz, fell_by text)
WHERE kind = 'town';
COMMENT ON VIEW tollgate.towns IS 'Each town as it stands. Its defence is without the sentry.';

CREATE OR REPLACE VIEW tollgate.town_residents WITH (security_invoker) AS
SELECT world, town, name AS player, part.*
FROM tollgate_store.town_parts,
     jsonb_to_record(data) AS part (alive boolean, hunger numeric, thirst numeric, ap integer, q integer, r integer,
                                    joined_at timestamptz, died_at timestamptz, died_of text)
WHERE kind = 'resident';
COMMENT ON VIEW tollgate.town_residents IS 'Everyone who has joined each town, living or dead.';

CREATE OR REPLACE VIEW tollgate.town_buildings WITH (security_invoker) AS
SELECT world, town, building, q, r, built_at
FROM tollgate_store.town_parts,
     jsonb_to_record(data) AS part (building text, q integer, r integer, built_at timestamptz, standing boolean)
WHERE kind IN ('building', 'pole') AND standing;
COMMENT ON VIEW tollgate.town_buildings IS 'Each building that stands, and each pole. The base is at 0, 0.';

CREATE OR REPLACE VIEW tollgate.town_hordes WITH (security_invoker) AS
SELECT world, town, name::bigint AS horde, part.*
FROM tollgate_store.town_parts, jsonb_to_record(data) AS part (q integer, r integer, size bigint, gathering integer)
WHERE kind = 'horde' AND size > 0;
COMMENT ON VIEW tollgate.town_hordes IS 'Each horde on the map. gathering is the nights until it marches.';

CREATE OR REPLACE VIEW tollgate.town_stock WITH (security_invoker) AS
SELECT world, town, kind, owner, item, count FROM tollgate_store.town_stock WHERE count <> 0;
COMMENT ON VIEW tollgate.town_stock IS
    'Items by holder. For each town and item they sum to zero, and only system holders are below it.';

CREATE OR REPLACE VIEW tollgate.town_bank WITH (security_invoker) AS
SELECT world, town, item, count FROM tollgate.town_stock WHERE kind = 'bank';
COMMENT ON VIEW tollgate.town_bank IS 'What is in each town''s bank.';

CREATE OR REPLACE VIEW tollgate.town_nights WITH (security_invoker) AS
SELECT world, town, (at AT TIME ZONE sql_zone)::date AS day, tally.day AS day_number, night, attack, defence, breached,
       power, monsters, sentry, residents, fallen, at, cause, id, position, received_at
FROM tollgate_store.town_events
JOIN tollgate_store.worlds USING (world)
CROSS JOIN jsonb_to_record(data) AS tally (town text, day integer, night integer, attack bigint, defence bigint,
    breached bigint, power numeric, monsters bigint, sentry bigint, residents bigint, fallen boolean)
WHERE type = 'night.tallied';
COMMENT ON VIEW tollgate.town_nights IS
    'Each town''s midnights. day is the date that began; night counts the town''s own; power is what was left.';

CREATE OR REPLACE VIEW tollgate.town_events WITH (security_invoker) AS
SELECT world, data ->> 'town' AS town, player, at, type, tollgate_store.in_words(type, data) AS data,
       cause, id, position, received_at
FROM tollgate_store.town_events
WHERE type NOT IN ('request.refused', 'follow_up.raised');
COMMENT ON VIEW tollgate.town_events IS 'All that has happened in each town.';

-- These are not in `refusals`, because `position` must only rise within a view and the town's log counts its own.
CREATE OR REPLACE VIEW tollgate.town_refusals WITH (security_invoker) AS
SELECT world, player, cause, cause_type AS request, at, data ->> 'reason' AS reason,
       tollgate_store.message(type, data) AS message, server,
       coalesce(meta, tollgate_store.shared_meta(world, 'town_events', meta_at)) AS meta, id, position, received_at
FROM tollgate_store.town_events
WHERE type = 'request.refused';
COMMENT ON VIEW tollgate.town_refusals IS 'Each request that the town rules turned down, and why.';
