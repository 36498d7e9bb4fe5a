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

CREATE VIEW tollgate.inputs AS
SELECT world, player, coalesce(sim, false) AS sim, at, type, data, id, server, key, meta, position, received_at
FROM tollgate_store.inputs
LEFT JOIN tollgate_store.players USING (world, player);
COMMENT ON VIEW tollgate.inputs IS
    'Each event that was sent or struck, but for actions. data is null where it holds a rule book: see rule_books.';

CREATE VIEW tollgate.all_events AS
SELECT world, 'input' AS source, player, sim, at, type, data, id AS cause, server, meta, id, position, received_at
FROM tollgate.inputs
UNION ALL
SELECT world, 'player', player, sim, at, type, data, cause, server, meta, id::text, position, received_at
FROM tollgate.events
UNION ALL
SELECT world, 'town', player, coalesce(sim, false), at, type, data, cause, server, meta, id::text, position, received_at
FROM tollgate_store.town_events
LEFT JOIN tollgate_store.players USING (world, player);
COMMENT ON VIEW tollgate.all_events IS
    'inputs, events and the towns'' events together, each with its meta. position rises within each source.';

CREATE OR REPLACE VIEW tollgate.payslips AS
SELECT world, player, data ->> 'company' AS company, (data ->> 'amount')::numeric AS amount,
       data ->> 'currency' AS currency, cause, at, id, position, received_at, coalesce(sim, false) AS sim
FROM tollgate_store.events
LEFT JOIN tollgate_store.players USING (world, player)
WHERE type = 'payslip.issued';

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

CALL tollgate_store.start_over();
CALL tollgate_store.protect();
