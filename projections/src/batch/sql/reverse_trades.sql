-- Marks the trades that were reversed or restored, and sums their quarter hours again, since a high or a low cannot be subtracted.
-- Trades have no index by id, so they are found by player, as in add_reversed.sql.
, marked AS (
    UPDATE trades SET reversed = (SELECT bool_and(is_reversed) FROM batch)
    WHERE (buyer = ANY (ARRAY(SELECT DISTINCT player FROM batch)) OR seller = ANY (ARRAY(SELECT DISTINCT player FROM batch)))
      AND ((world, id) IN (SELECT world, event FROM batch)) IS TRUE
    RETURNING world, item, currency, date_bin('15 minutes', at, 'epoch') AS quarter
), summed AS (
    SELECT * FROM (SELECT DISTINCT * FROM marked) AS changed
    CROSS JOIN LATERAL (
        SELECT min(at) AS first_at, max(at) AS last_at, count(*) AS trades, sum(count) AS volume,
               trim_scale(sum(price * count)) AS total, (array_agg(price ORDER BY at, position))[1] AS open,
               max(price) AS high, min(price) AS low, (array_agg(price ORDER BY at DESC, position DESC))[1] AS close
        FROM trades
        WHERE (item, world, currency) = (changed.item, changed.world, changed.currency)
          AND at >= quarter AND at < quarter + interval '15 minutes'
          -- This statement does not see its own marks.
          AND NOT CASE WHEN ((world, id) IN (SELECT world, event FROM batch)) IS TRUE
                       THEN (SELECT bool_and(is_reversed) FROM batch) ELSE reversed END) AS standing
), emptied AS (
    DELETE FROM prices WHERE (item, world, currency, quarter) IN (SELECT item, world, currency, quarter FROM summed WHERE trades = 0)
)
INSERT INTO prices (world, item, currency, quarter, first_at, last_at, trades, volume, total, open, high, low, close)
SELECT world, item, currency, quarter, first_at, last_at, trades, volume, total, open, high, low, close
FROM summed WHERE trades > 0
ON CONFLICT (item, world, currency, quarter) DO UPDATE
SET (first_at, last_at, trades, volume, total, open, high, low, close)
  = (excluded.first_at, excluded.last_at, excluded.trades, excluded.volume, excluded.total,
     excluded.open, excluded.high, excluded.low, excluded.close)
