INSERT INTO tallies AS held (world, player, goal, period, started, completed, steps_done, count, days)
SELECT world, player, goal, period, started, completed, steps_done, count, string_to_array(days, ',')::integer[] FROM batch
ON CONFLICT (player, world, goal, period) DO UPDATE
SET started    = held.started OR excluded.started,
    completed  = held.completed OR excluded.completed,
    steps_done = coalesce(excluded.steps_done, held.steps_done),
    count      = coalesce(excluded.count, held.count),
    days       = held.days || excluded.days
