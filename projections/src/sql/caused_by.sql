-- What an input caused, as derived events. The results of its follow-ups come after its own.
SELECT json_build_object('id', id, 'world', world, 'type', type, 'at', at, 'player', player, 'cause', cause,
                         'data', data)::text
FROM (SELECT CASE cause_type WHEN 'follow_up.arrived' THEN received_at END AS followed_at,
             false AS is_town, position, id, world, type, at, player, cause, data
      FROM tollgate_store.events
      UNION ALL
      SELECT NULL, false, skills_position, skills_id, world, 'skills.imported', at, player, cause, skills::jsonb
      FROM tollgate_store.imports WHERE skills IS NOT NULL
      UNION ALL
      SELECT NULL, false, jobs_position, jobs_id, world, 'jobs.imported', at, player, cause, jobs::jsonb
      FROM tollgate_store.imports WHERE jobs IS NOT NULL
      UNION ALL
      SELECT CASE cause_type WHEN 'follow_up.arrived' THEN received_at END,
             true, position, id, world, type, at, player, cause, data
      FROM tollgate_store.town_events
      UNION ALL
      SELECT NULL, false, position, id, world, 'payout.issued', at, player, cause,
             jsonb_build_object('action', action, 'profession', profession, 'base', base::text,
                                'factors', factors::text[], 'clamped', clamped, 'multiplier', multiplier::text,
                                'gross', gross::text, 'tax', tax::text, 'net', net::text, 'xp', xp::text,
                                'company', company, 'currency', currency, 'rules_version', rules_version,
                                'cut', cut::text, 'trait_gain', trait_gain, 'trait_boost', trait_boost,
                                'evidence', evidence::jsonb, 'count', count,
                                'bonuses', coalesce(string_to_array(bonuses, E'\t'), '{}'))
      FROM tollgate_store.payouts) AS derived
WHERE world = $1 AND cause = $2
ORDER BY at, followed_at NULLS FIRST, is_town, position
