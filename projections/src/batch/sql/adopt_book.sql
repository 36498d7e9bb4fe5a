-- Makes the book $5 the current one of the worlds $1, and records it for the first of them. $6 is its preset in force,
-- with all that it includes. Each operator on `json` reads its whole text again, so the book is cut into sections once.
WITH sections AS MATERIALIZED (
    SELECT payout, payout::jsonb AS terms, ranks, professions, shop, items, segments, goals, loot, links, alerts, preset,
           $6::json AS tables, $6::jsonb AS mechanics
    FROM json_to_record($5::json) AS book (payout json, ranks json, professions json, shop json, items json,
                                           segments json, goals json, loot json, links jsonb, alerts jsonb,
                                           progression json),
         json_extract_path_text(progression, 'preset') AS preset
), settings AS MATERIALIZED (
    SELECT terms ->> 'currency' AS currency,
           terms ->> 'shared_wallet' AS wallet,
           (terms #>> '{slots,free}')::integer AS free_slots,
           terms #>> '{masteries,rank}' AS mastery_rank,
           terms #>> '{passives,rank}' AS passive_rank,
           (terms #>> '{traits,step}')::numeric AS trait_step,
           (terms #>> '{traits,points_per_step}')::bigint AS trait_points,
           (terms #>> '{traits,max}')::numeric AS trait_max,
           preset,
           coalesce((levels ->> 'first')::integer, 0) AS first_level,
           ARRAY(SELECT xp::numeric FROM json_array_elements_text(levels -> 'xp') AS xp) AS level_xp,
           (tables #>> '{energy,max}')::numeric AS max_energy,
           (tables #>> '{sleep_points,max}')::bigint AS sleep_points
    FROM sections, json_extract_path(tables, 'levels') AS levels
), new_ranks AS MATERIALIZED (
    SELECT key AS rank, ordinality AS place, (value ->> 'xp')::numeric AS xp, (value ->> 'factor')::numeric AS factor
    FROM sections, json_each(ranks) WITH ORDINALITY
), new_entries AS MATERIALIZED (
    SELECT section, key AS name, ordinality AS place, value::jsonb AS definition
    FROM sections,
         LATERAL (VALUES ('professions', professions), ('shop', shop), ('items', items), ('segments', segments),
                         ('goals', goals), ('loot', loot),
                         ('quests', CASE WHEN links @> '{"atlas": true}' THEN tables #> '{atlas,quests}' END)) AS part (section, list),
         json_each(list) WITH ORDINALITY
    UNION ALL
    -- A skill has `levels` where it does not go by the world's.
    SELECT 'skills', key, ordinality,
           value::jsonb || jsonb_strip_nulls(jsonb_build_object('levels', mechanics #> ARRAY['curves', value ->> 'curve']))
    FROM sections, json_each(tables -> 'skills') WITH ORDINALITY
    UNION ALL
    SELECT 'mechanics', key, 0, value
    FROM sections, jsonb_each(mechanics || jsonb_build_object('links', links))
    WHERE key IN ('achievements', 'combat', 'dodge', 'health', 'links', 'perks', 'run', 'worship') AND value NOT IN ('null', '{}')
), adopted AS (
    UPDATE worlds
    SET rules_version  = rules_version + 1,
        currency       = book.currency,
        free_slots     = book.free_slots,
        mastery_rank   = book.mastery_rank,
        passive_rank   = book.passive_rank,
        trait_step     = book.trait_step,
        trait_points   = book.trait_points,
        trait_max      = book.trait_max,
        preset         = book.preset,
        first_level    = book.first_level,
        level_xp       = book.level_xp,
        max_energy     = book.max_energy,
        sleep_points   = book.sleep_points,
        shared_wallet  = wallet,
        shared_wallets = CASE WHEN wallet IS NULL THEN shared_wallets ELSE array_remove(shared_wallets, wallet) || wallet END
    FROM settings AS book
    WHERE world = ANY ($1)
    RETURNING world, rules_version
), dropped_ranks AS (
    -- Players may still hold one.
    UPDATE ranks SET place = NULL WHERE world = ANY ($1) AND rank NOT IN (SELECT rank FROM new_ranks)
), kept_ranks AS (
    INSERT INTO ranks SELECT world, new_ranks.* FROM unnest($1) AS world, new_ranks
    ON CONFLICT (world, rank) DO UPDATE SET place = excluded.place, xp = excluded.xp, factor = excluded.factor
), dropped_entries AS (
    DELETE FROM entries WHERE world = ANY ($1) AND (section, name) NOT IN (SELECT section, name FROM new_entries)
), kept_entries AS (
    INSERT INTO entries AS held SELECT world, new_entries.* FROM unnest($1) AS world, new_entries
    ON CONFLICT (world, section, name) DO UPDATE SET place = excluded.place, definition = excluded.definition
    WHERE (held.place, held.definition::text) <> (excluded.place, excluded.definition::text)
)
INSERT INTO rule_books
SELECT world, rules_version, $2[1], $3[1], $4[1], $5::json, payout -> 'chain',
       (SELECT jsonb_object_agg(key, value || jsonb_build_object('first_level', mechanics #> '{levels,first}',
                                                                 'failed', mechanics #> '{energy,failed_swing}'))
        FROM jsonb_each(mechanics -> 'tools')),
       alerts
FROM adopted, sections
WHERE world = $1[1]
