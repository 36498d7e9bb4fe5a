-- Worlds, their rule books and their players.

CREATE OR REPLACE VIEW tollgate.worlds WITH (security_invoker) AS
SELECT world, partition, clock, zone, created_at, struck_at, day AS day_number, currency, rules_version, preset, closed_at,
       edition, shared_wallet
FROM tollgate_store.worlds;
COMMENT ON VIEW tollgate.worlds IS 'Each world, with the last boundary that its clock struck, its current book and its edition.';

CREATE OR REPLACE VIEW tollgate.forks WITH (security_invoker) AS
SELECT world, data ->> 'source' AS source, (data ->> 'latest_at')::timestamptz AS latest_at,
       (data ->> 'inputs')::bigint AS inputs, key, received_at AS forked_at,
       EXISTS (SELECT FROM tollgate_store.inputs AS ending
               WHERE (ending.world, ending.type) = (beginning.world, 'world.forked')) AS whole
FROM tollgate_store.inputs AS beginning
WHERE type = 'world.forking';
COMMENT ON VIEW tollgate.forks IS 'Each world that is a copy of another. Until it is whole, its rows are only a part.';

CREATE OR REPLACE VIEW tollgate.rule_books WITH (security_invoker) AS
SELECT world, version, published_at, cause, note, book
FROM tollgate_store.rule_books;
COMMENT ON VIEW tollgate.rule_books IS 'Every version of each world''s rule book, whole.';

CREATE OR REPLACE VIEW tollgate.scheduled_rules WITH (security_invoker) AS
SELECT world, id, (data ->> 'from')::timestamptz AS due_at, data ->> 'note' AS note, book.version,
       CASE WHEN book.version IS NOT NULL THEN 'published'
            WHEN closed_at IS NOT NULL
                 OR EXISTS (SELECT FROM tollgate_store.inputs AS later
                            WHERE (later.world, later.type) = (plan.world, 'rules.unscheduled')
                              AND later.position > plan.position) THEN 'cancelled'
            ELSE 'pending' END AS status
FROM tollgate_store.inputs AS plan
JOIN tollgate_store.worlds USING (world)
LEFT JOIN LATERAL (SELECT max(version) AS version FROM tollgate_store.rule_books
                   WHERE (rule_books.world, cause) = (plan.world, plan.id)) AS book ON true
WHERE type = 'rules.scheduled';
COMMENT ON VIEW tollgate.scheduled_rules IS 'Each book that was scheduled, and whether it is pending, published or cancelled.';

-- The state route's `as_of`. A stamp that is an hour or more ahead of the event that arrived last is taken for a mistake.
CREATE OR REPLACE FUNCTION tollgate_store.as_of(clock text, struck_at timestamptz, latest_at timestamptz, arrived_at timestamptz)
RETURNS timestamptz LANGUAGE sql STABLE PARALLEL SAFE
RETURN greatest(CASE WHEN latest_at >= arrived_at + interval '1 hour' THEN arrived_at ELSE latest_at END,
                struck_at, CASE clock WHEN 'wall' THEN now() END);

-- A table of the preset in force, or `links`. It is null where the current book has none.
CREATE OR REPLACE FUNCTION tollgate_store.mechanic(in_world text, wanted text) RETURNS jsonb
LANGUAGE sql STABLE STRICT PARALLEL SAFE
RETURN (SELECT definition FROM tollgate_store.entries WHERE (world, section, name) = (in_world, 'mechanics', wanted));

CREATE OR REPLACE VIEW tollgate.players WITH (security_invoker) AS
SELECT world, player, name, coalesce(sim, false) AS sim, first_seen, last_seen,
       coalesce(clocked_in, false) AS clocked_in, reveal_tokens
FROM tollgate_store.players;
COMMENT ON VIEW tollgate.players IS 'Each player who has had an event or a grant. The name is a label, never an identity.';

CREATE OR REPLACE VIEW tollgate.projection_lag WITH (security_invoker) AS
SELECT world, received_at, projected_at, round(extract(epoch FROM projected_at - received_at), 6) AS lag_s
FROM tollgate_store.progress
JOIN tollgate_store.worlds USING (partition);
COMMENT ON VIEW tollgate.projection_lag IS
    'When the newest input in SQL for the world''s partition was received, and how long it took to get here.';
