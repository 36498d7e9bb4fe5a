SELECT own.*,
       (SELECT steps -> own.steps_done ->> 'name' FROM tollgate.goals WHERE (world, goal) = ($1, own.goal)) AS step_name
FROM tollgate.player_goals AS own
WHERE (world, player) = ($1, $2)
ORDER BY array_position('{ready,active,available,completed,locked}', status), name, goal
