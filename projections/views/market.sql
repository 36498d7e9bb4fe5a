-- The market, and all else that waits in escrow.

CREATE OR REPLACE VIEW tollgate.orders WITH (security_invoker) AS
SELECT world, id, player, side, item, currency, price, count, count - unfilled AS filled, unfilled AS "left", status,
       placed_at, until, closed_at, position
FROM tollgate_store.orders;
COMMENT ON VIEW tollgate.orders IS
    'Each order that traded or rested. status is open, filled, or why it closed with some left, such as cancelled or expired.';

CREATE OR REPLACE VIEW tollgate.trades WITH (security_invoker) AS
SELECT world, at, CASE WHEN resting IS NULL THEN 'auction' ELSE 'market' END AS venue, item, instance, currency, price,
       count, trim_scale(price * count) AS total, fee, buyer, seller, buy_order, sell_order, resting, reversed,
       cause, id, position, received_at
FROM tollgate_store.trades;
COMMENT ON VIEW tollgate.trades IS
    'Each fill of an order, and each auction that sold. The buyer pays total, and the seller gets that less fee.';

CREATE OR REPLACE VIEW tollgate.price_index WITH (security_invoker) AS
SELECT world, day, item, currency, volume, trades, open, high, low, close, trim_scale(total) AS total,
       trim_scale(round(total / volume, 6)) AS price,
       trim_scale(round(100 * total * first_value(volume) OVER days / (volume * first_value(total) OVER days), 6)) AS index
FROM (SELECT world, (quarter AT TIME ZONE sql_zone)::date AS day, item, prices.currency,
             sum(volume)::bigint AS volume, sum(trades)::bigint AS trades, sum(total) AS total,
             (array_agg(open ORDER BY quarter))[1] AS open, max(high) AS high, min(low) AS low,
             (array_agg(close ORDER BY quarter DESC))[1] AS close
      FROM tollgate_store.prices
      JOIN tollgate_store.worlds USING (world)
      GROUP BY 1, 2, 3, 4) AS daily
WINDOW days AS (PARTITION BY world, item, currency ORDER BY day);
COMMENT ON VIEW tollgate.price_index IS
    'Each item''s trades by local date, without those that were reversed. price is weighted by volume, and index is 100 on its first day.';

CREATE OR REPLACE VIEW tollgate.holds WITH (security_invoker) AS
SELECT world, id, player, data ->> 'reason' AS reason, data -> 'lots' AS lots, opened_at,
       (data ->> 'until')::timestamptz AS until
FROM tollgate_store.deals
WHERE kind = 'hold';
COMMENT ON VIEW tollgate.holds IS 'Each hold that is open.';

CREATE OR REPLACE VIEW tollgate.offers WITH (security_invoker) AS
SELECT world, id, player AS maker, taker, data -> 'give' AS give, data -> 'want' AS want, opened_at,
       (data ->> 'until')::timestamptz AS until
FROM tollgate_store.deals
WHERE kind = 'offer';
COMMENT ON VIEW tollgate.offers IS 'Each offer that waits for its taker''s answer.';

CREATE OR REPLACE VIEW tollgate.auctions WITH (security_invoker) AS
SELECT world, id, auction.player AS seller, auction.item, auction.data ->> 'instance' AS instance,
       auction.data ->> 'currency' AS currency, (auction.data ->> 'price')::numeric AS price,
       (auction.data ->> 'buyout')::numeric AS buyout, (bid.data ->> 'amount')::numeric AS bid, bid.player AS bidder,
       auction.opened_at, (auction.data ->> 'until')::timestamptz AS until
FROM tollgate_store.deals AS auction
LEFT JOIN (SELECT world, id, player, data FROM tollgate_store.deals WHERE kind = 'bid') AS bid USING (world, id)
WHERE kind = 'auction';
COMMENT ON VIEW tollgate.auctions IS 'Each auction that is open, with its highest bid.';

CREATE OR REPLACE VIEW tollgate.deliveries WITH (security_invoker) AS
SELECT world, id, player, item, (data ->> 'count')::bigint AS count, opened_at, position
FROM tollgate_store.deals
WHERE kind = 'delivery';
COMMENT ON VIEW tollgate.deliveries IS 'Goods that the game keeps, and has not yet confirmed that it handed over.';
