//! The views beside the state reads, which never touch SQL, and beside each other.

use serde_json::{Value, json};

use super::{encoded, play::PLAYERS};
use crate::harness::Session;

/// Each gives a field of the state of the player or group `:own`.
const PLAYER_FIELDS: [(&str, &str); 12] = [
    ("balance", "SELECT to_json(balance::text) FROM wallets WHERE player = :own"),
    ("items", "SELECT json_object_agg(item, count) FROM inventories WHERE (kind, player) = ('player', :own)"),
    ("escrow/items", "SELECT json_object_agg(item, count) FROM inventories WHERE (kind, player) = ('escrow', :own)"),
    ("escrow/balances", "SELECT json_object_agg(currency, escrow::text) FROM wallets WHERE player = :own AND escrow > 0"),
    ("groups", "SELECT json_object_agg(group_id, role) FROM group_members WHERE player = :own"),
    ("instances", "SELECT json_agg(row) FROM (SELECT instance, item, properties FROM instances WHERE (kind, player) = ('player', :own)) AS row"),
    (
        "orders",
        r#"SELECT json_agg(row) FROM (SELECT id AS "order", side, item, "left" AS count, price::text, currency, until
                                      FROM orders WHERE (player, status) = (:own, 'open')) AS row"#,
    ),
    ("holds", "SELECT json_agg(row) FROM (SELECT id AS hold, reason, lots, until FROM holds WHERE player = :own) AS row"),
    (
        "offers",
        r#"SELECT json_agg(row) FROM (SELECT id AS offer, maker AS "from", taker AS "to", give, want, until
                                      FROM offers WHERE :own IN (maker, taker)) AS row"#,
    ),
    (
        "auctions",
        "SELECT json_agg(row) FROM (SELECT id AS auction, seller, item, instance, properties, price::text, buyout::text,
                                           currency, until, bid::text, bidder
                                    FROM auctions JOIN instances USING (world, item, instance) WHERE :own IN (seller, bidder)) AS row",
    ),
    ("deliveries", "SELECT json_agg(row) FROM (SELECT id AS delivery, item, count FROM deliveries WHERE player = :own) AS row"),
    ("charges", CHARGES),
];
const GROUP_FIELDS: [(&str, &str); 6] = [
    (
        "balances",
        "SELECT json_object_agg(currency, balance::text) FROM balances WHERE (kind, owner) = ('group', :own) AND balance > 0",
    ),
    (
        "items",
        "SELECT json_object_agg(item, count) FROM inventories WHERE (kind, owner) = ('group', :own)",
    ),
    (
        "instances",
        "SELECT json_agg(row) FROM (SELECT instance, item, properties FROM instances WHERE (kind, owner) = ('group', :own)) AS row",
    ),
    (
        "members",
        "SELECT json_object_agg(player, role) FROM group_members WHERE group_id = :own",
    ),
    (
        "roles/officer",
        "SELECT (SELECT to_json(row) FROM (SELECT manages, daily_limit, daily_items FROM group_roles WHERE group_id = :own) AS row)",
    ),
    ("charges", CHARGES),
];
const CHARGES: &str = r#"SELECT json_agg(row) FROM (
    SELECT id AS charge, reason, json_build_object('kind', from_kind, 'owner', from_owner) AS "from",
           json_build_object('kind', to_kind, 'owner', to_owner) AS "to", amount::text, currency, every_days, next_day, arrears::text
    FROM charges WHERE from_owner = :own) AS row"#;

/// Two ways to count the same thing.
const PAIRS: [(&str, &str); 5] = [
    (
        "SELECT kind, owner, item, count FROM inventories",
        "SELECT kind, owner, item, sum(count) FROM item_ledger GROUP BY 1, 2, 3 HAVING sum(count) <> 0",
    ),
    (
        "SELECT item, supply FROM items WHERE supply <> 0",
        "SELECT item, -sum(count) FROM item_ledger WHERE kind = 'system' GROUP BY 1 HAVING sum(count) <> 0",
    ),
    // All that is in escrow belongs to something that is open.
    (
        "SELECT owner, item, count FROM inventories WHERE kind = 'escrow'
         UNION ALL SELECT player, currency, escrow FROM wallets WHERE escrow <> 0",
        r#"SELECT player, asset, sum(amount) FROM (
               SELECT player, item AS asset, "left"::numeric AS amount FROM orders WHERE (status, side) = ('open', 'sell')
               UNION ALL SELECT player, currency, "left" * price FROM orders WHERE (status, side) = ('open', 'buy')
               UNION ALL SELECT seller, item, 1 FROM auctions
               UNION ALL SELECT bidder, currency, bid FROM auctions WHERE bid IS NOT NULL
               UNION ALL SELECT player, item, count FROM deliveries
               UNION ALL SELECT player, coalesce(lot ->> 'item', lot ->> 'currency'), (lot ->> 'amount')::numeric
                         FROM (SELECT player, lots FROM holds UNION ALL SELECT maker, give FROM offers) AS open,
                              jsonb_array_elements(lots) AS lot) AS parts
           GROUP BY 1, 2"#,
    ),
    (
        "SELECT id, filled FROM orders WHERE filled > 0",
        "SELECT side, sum(count) FROM trades, unnest(ARRAY[buy_order, sell_order]) AS side WHERE venue = 'market' GROUP BY 1",
    ),
    (
        "SELECT * FROM (SELECT DISTINCT ON (sim) sim, supply FROM money_supply ORDER BY sim, day DESC) AS last WHERE supply <> 0",
        "SELECT kind <> 'group' AND sim IS TRUE, sum(balance) FROM balances LEFT JOIN players ON owner = player
         WHERE kind <> 'system' GROUP BY 1",
    ),
];

pub(super) fn assert_agree(stack: &Session) {
    for player in PLAYERS {
        assert_fields_agree(stack, "players", player, &PLAYER_FIELDS);
    }
    for group in stack.sql("SELECT group_id FROM groups") {
        assert_fields_agree(stack, "groups", &group, &GROUP_FIELDS);
    }
    let book = stack.get("/v1/worlds/w/market/iron");
    for (side, order) in [("buy", "DESC"), ("sell", "ASC")] {
        let levels = stack.sql_json(&format!(
            r#"SELECT json_build_object('price', price::text, 'count', sum("left"), 'orders', count(*)) FROM orders
               WHERE (item, side, status) = ('iron', '{side}', 'open') GROUP BY price ORDER BY price {order}"#
        ));
        assert_eq!(book[format!("{side}s")], json!(levels));
    }
    for (view, count) in PAIRS {
        let differences = stack.sql(&format!(
            "WITH found AS ({view}), expected AS ({count})
             SELECT 'extra', * FROM (TABLE found EXCEPT ALL TABLE expected) AS extra
             UNION ALL SELECT 'missing', * FROM (TABLE expected EXCEPT ALL TABLE found) AS missing"
        ));
        assert_eq!(differences, [] as [&str; 0], "{view}");
    }
    stack.assert_ledger_adds_up();
}

fn assert_fields_agree(stack: &Session, kind: &str, id: &str, fields: &[(&str, &str)]) {
    let state = stack.get(&format!("/v1/worlds/w/{kind}/{}", encoded(id)));
    let own = format!("'{}'", id.replace('\'', "''"));
    for (field, query) in fields {
        let found = stack.sql(&format!(
            "SET timezone = 'UTC'; {}",
            query.replace(":own", &own)
        ));
        let found = serde_json::from_str(&found[0].replace("+00:00", "Z")).unwrap_or_default();
        let expected = state.pointer(&format!("/{field}")).cloned();
        assert_eq!(
            plain(found),
            plain(expected.unwrap_or_default()),
            "{id} {field}"
        );
    }
}

/// With its lists in order, and without what is empty or has a balance of zero.
fn plain(value: Value) -> Value {
    match value {
        Value::Array(items) if !items.is_empty() => {
            let mut items = Vec::from_iter(items.into_iter().map(plain));
            items.sort_by_key(Value::to_string);
            items.into()
        }
        Value::Object(fields) => {
            let mut fields = serde_json::Map::from_iter(
                (fields.into_iter().map(|(key, value)| (key, plain(value))))
                    .filter(|(_, value)| !value.is_null() && value != "0"),
            );
            fields.sort_keys();
            if fields.is_empty() {
                Value::Null
            } else {
                fields.into()
            }
        }
        Value::Array(_) => Value::Null,
        other => other,
    }
}
