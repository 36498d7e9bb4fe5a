-- How many players there are, and the currencies that there are to choose from.
SELECT (SELECT count(*) FROM tollgate.players WHERE world = $1 AND ($2 OR NOT sim)) AS players,
       ARRAY(SELECT DISTINCT currency FROM balances WHERE world = $1 AND kind = 'system' ORDER BY 1) AS currencies
