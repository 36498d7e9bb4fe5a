-- What the world's latest inputs from players caused, the newest first.
SELECT at, cause, type, in_words(type, data) AS data, player, name, sim
FROM (SELECT id, max(place) AS place FROM latest, unnest(ids) WITH ORDINALITY AS sent (id, place) WHERE world = $1 GROUP BY id) AS sent
CROSS JOIN LATERAL (
    SELECT *
    FROM (SELECT world, cause, position, at, player, 'payout.issued' AS type,
                 jsonb_build_object('action', action, 'profession', profession, 'net', net::text, 'xp', xp::text) AS data
          FROM payouts
          UNION ALL SELECT world, cause, position, at, player, type, data FROM events
          UNION ALL SELECT world, cause, skills_position, at, player, 'skills.imported', skills::jsonb FROM imports WHERE skills IS NOT NULL
          UNION ALL SELECT world, cause, jobs_position, at, player, 'jobs.imported', jobs::jsonb FROM imports WHERE jobs IS NOT NULL
          UNION ALL SELECT world, cause, position, at, player, type, data FROM town_events) AS derived
    WHERE world = $1 AND cause = sent.id AND player IS NOT NULL AND type <> 'follow_up.raised'
    -- One reversal can undo thousands of payouts. An action's yields must not crowd out a goal that it completes.
    ORDER BY at DESC, type IN ('goods.moved', 'goal.advanced'), position LIMIT 4) AS caused
LEFT JOIN players USING (world, player)
WHERE $2 OR sim IS NOT TRUE
ORDER BY place DESC, position DESC
LIMIT 40
