-- Every action, paid or skipped. src/batch/actions.rs lists the fields of `detail`.

-- Edition 1 recorded only the energy that was left, so this follows energy_cost in services/progression/src/decide/effort.rs.
CREATE OR REPLACE FUNCTION tollgate_store.swing_cost(in_world text, of_player text, book_version integer, tool text,
                                                     charge bigint, failed boolean, action_id text, action_at timestamptz,
                                                     action_position bigint) RETURNS numeric
LANGUAGE sql STABLE PARALLEL SAFE
RETURN (
    SELECT trim_scale(CASE WHEN swing_cost.failed THEN terms.failed
                           ELSE greatest(cost - coalesce(per_level * greatest(applied.level, first_level), 0), 0)
                                + coalesce(per_charge, 0) * least(coalesce(charge, 0), coalesce(max_charge, 0)) END)
    FROM tollgate_store.rule_books
    CROSS JOIN jsonb_to_record(swings -> tool) AS terms (cost numeric, skill text, per_level numeric, per_charge numeric,
                                                         max_charge bigint, first_level integer, failed numeric)
    LEFT JOIN LATERAL (
        SELECT (change ->> 'level')::integer AS level
        FROM (SELECT position, data AS change FROM tollgate_store.events
              WHERE (player, world) = (of_player, in_world) AND type IN ('level.lost', 'level.reached')
                -- A level that the action itself brings comes before its receipt.
                AND (cause, at) <> (action_id, action_at)
              UNION ALL
              SELECT skills_position, jsonb_array_elements(skills::jsonb -> 'levels') FROM tollgate_store.imports
              WHERE (player, world) = (of_player, in_world)) AS changes
        WHERE change ->> 'skill' = terms.skill AND position < action_position
        ORDER BY position DESC LIMIT 1
    ) AS applied ON true
    WHERE (world, version) = (in_world, book_version));

CREATE OR REPLACE VIEW tollgate.actions WITH (security_invoker) AS
SELECT world, player, cause AS action_id, at, action, count, skipped, profession, net, currency, xp,
       nullif(split_part(detail, E'\t', 4), '') AS map, nullif(split_part(detail, E'\t', 5), '') AS dimension,
       split_part(detail, E'\t', 1)::numeric AS x, nullif(split_part(detail, E'\t', 2), '')::numeric AS y,
       split_part(detail, E'\t', 3)::numeric AS z, nullif(split_part(detail, E'\t', 6), '') AS biome, zone,
       nullif(split_part(detail, E'\t', 7), '') AS region, tool, charge, flags LIKE '%p' AS party,
       CASE WHEN energy_left IS NULL THEN 0
            ELSE coalesce(nullif(split_part(detail, E'\t', 11), '')::numeric,
                          tollgate_store.swing_cost(world, player, rules_version, tool, charge, flags LIKE 'f%', cause, at, position))
       END AS energy_cost,
       energy_left,
       -- An action can train one skill twice: by its entry, and by its damage.
       (SELECT coalesce(jsonb_object_agg(skill, amount), '{}')
        FROM (SELECT fields[place] AS skill, trim_scale(sum(fields[place + 1]::numeric)) AS amount
              FROM string_to_array(detail, E'\t') AS fields, generate_series(13, cardinality(fields), 2) AS place
              GROUP BY 1) AS trained) AS skill_xp,
       rules_version, server, meta, id, position, received_at
FROM (SELECT world, player, cause, at, action, coalesce(count, 1) AS count, NULL AS skipped, profession, net, currency, xp,
             coalesce(evidence::json ->> 'zone', 'normal') AS zone, detail, rules_version, server, meta, id, position, received_at
      FROM tollgate_store.payouts
      UNION ALL
      SELECT world, player, cause, at, data ->> 'action', coalesce((data ->> 'count')::integer, 1), data ->> 'reason',
             NULL, NULL, NULL, NULL, data ->> 'zone', detail, (data ->> 'rules_version')::integer, server,
             coalesce(meta, tollgate_store.shared_meta(world, 'events', meta_at)), id, position, received_at
      FROM tollgate_store.events
      WHERE type = 'payout.skipped') AS results
CROSS JOIN LATERAL (SELECT nullif(split_part(detail, E'\t', 8), '') AS tool, nullif(split_part(detail, E'\t', 9), '')::bigint AS charge,
                           split_part(detail, E'\t', 10) AS flags,
                           nullif(split_part(detail, E'\t', 12), '')::numeric AS energy_left) AS swing;
COMMENT ON VIEW tollgate.actions IS
    'Each action, with its place, its tool, the energy that it cost and the skill XP that it gave. skipped is the reason, and is null for one that has a receipt.';
