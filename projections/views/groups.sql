-- Groups, and recurring charges.

CREATE OR REPLACE VIEW tollgate.groups WITH (security_invoker) AS
SELECT world, group_id, name AS founder, at AS founded_at,
       (SELECT count(*) FROM tollgate_store.group_parts AS member
        WHERE (member.group_id, member.world, member.kind) = (founding.group_id, founding.world, 'member')) AS members
FROM tollgate_store.group_parts AS founding
WHERE kind = 'founder';
COMMENT ON VIEW tollgate.groups IS 'Each group that is open. What it holds is in balances and inventories.';

CREATE OR REPLACE VIEW tollgate.group_members WITH (security_invoker) AS
SELECT world, group_id, name AS player, data ->> 'role' AS role, at AS since
FROM tollgate_store.group_parts
WHERE kind = 'member';
COMMENT ON VIEW tollgate.group_members IS 'Each member of each group, and since when they have had their role.';

CREATE OR REPLACE VIEW tollgate.group_roles WITH (security_invoker) AS
SELECT world, group_id, name AS role, coalesce((data ->> 'manages')::boolean, false) AS manages,
       coalesce(data -> 'daily_limit', '{}') AS daily_limit, coalesce((data ->> 'daily_items')::bigint, 0) AS daily_items
FROM tollgate_store.group_parts
WHERE kind = 'role';
COMMENT ON VIEW tollgate.group_roles IS 'Each role that a group has defined, with what one member may withdraw in a day.';

CREATE OR REPLACE VIEW tollgate.charges WITH (security_invoker) AS
SELECT world, id, reason, from_kind, from_owner, to_kind, to_owner, charges.currency, amount, every_days,
       CASE WHEN stopped THEN NULL
            WHEN day < first_day THEN first_day
            ELSE first_day + ((day - first_day) / every_days + 1) * every_days END AS next_day,
       arrears, opened_at
FROM tollgate_store.charges
JOIN tollgate_store.worlds USING (world);
COMMENT ON VIEW tollgate.charges IS
    'Each charge that still runs or has arrears. next_day is the day_number at which it next falls due, and null once it is stopped.';
