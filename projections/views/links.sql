-- Where one system touches another: crafts, meals, donations, and the follow-ups that carry them.

CREATE OR REPLACE VIEW tollgate.crafts WITH (security_invoker) AS
SELECT world, player, at, data ->> 'item' AS item, (data ->> 'count')::bigint AS count, cause, id, position, received_at
FROM tollgate_store.events
WHERE type = 'craft.completed';
COMMENT ON VIEW tollgate.crafts IS 'Each craft from an inventory. Its materials are in item_ledger, under the same cause.';

CREATE OR REPLACE VIEW tollgate.meals WITH (security_invoker) AS
SELECT world, player, at, data ->> 'item' AS item, (data #>> '{gauges,energy}')::numeric AS energy,
       (data #>> '{gauges,health}')::numeric AS health, data #>> '{buff,kind}' AS buff, cause, id, position, received_at
FROM tollgate_store.events
WHERE type = 'meal.eaten';
COMMENT ON VIEW tollgate.meals IS 'Each of the preset''s foods that was eaten, with the energy and the health that the player then had.';

CREATE OR REPLACE VIEW tollgate.donations WITH (security_invoker) AS
SELECT world, data ->> 'town' AS town, player, at, data ->> 'item' AS item, (data ->> 'count')::bigint AS count,
       cause, id, position, received_at
FROM tollgate_store.town_events
WHERE type = 'donation.received';
COMMENT ON VIEW tollgate.donations IS 'Each donation that reached a town''s bank.';

CREATE OR REPLACE VIEW tollgate.follow_ups WITH (security_invoker) AS
SELECT raised.world, raised.player, raised.at, raised.data ->> 'follow_up' AS id, raised_by, news.key AS kind, news.value AS news,
       cause, raised.received_at, arrived.received_at AS arrived_at
FROM (SELECT world, player, at, 'payout' AS raised_by, data, cause, received_at
      FROM tollgate_store.events WHERE type = 'follow_up.raised'
      UNION ALL
      SELECT world, player, at, 'town', data, cause, received_at
      FROM tollgate_store.town_events WHERE type = 'follow_up.raised') AS raised
CROSS JOIN jsonb_each(raised.data -> 'news') AS news
LEFT JOIN tollgate_store.inputs AS arrived
    ON (arrived.world, arrived.id, arrived.type) = (raised.world, raised.data ->> 'follow_up', 'follow_up.arrived');
COMMENT ON VIEW tollgate.follow_ups IS 'Each follow-up that a service raised. arrived_at is null for one that is still to come.';
