-- OFFSET keeps this a look-up for each day. With old statistics a join could read the whole table in every batch.
SELECT place - 1, state
FROM unnest($1, $2, $3) WITH ORDINALITY AS asked (world, player, day, place)
CROSS JOIN LATERAL (SELECT state FROM player_days
                    WHERE (player, world, day) = (asked.player, asked.world, date '1970-01-01' + asked.day) OFFSET 0) AS held
