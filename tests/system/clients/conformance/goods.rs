//! Items, the market and deliveries, with ids that need escaping.

use serde_json::{Value, json};

use super::{PLAYER, Trial, request};
use crate::clients::drivers::Driver;

const ORE: &str = "ore/1 &?#+é";
const SWORD: &str = "sword=%41 &+";
const GEM: &str = "gem&page=2 +";
/// Of a group, and of an instance.
const ID: &str = "../a b?c#%2F";
/// It has more digits than a float holds.
const FORTUNE: &str = "999999999999.000001";

impl Trial {
    pub(super) fn trades_goods_and_reads_the_market(&self) {
        let rules = json!({
            "currencies": { GEM: {} },
            "items": {
                ORE: {}, SWORD: { "unique": true }, "axe": { "unique": true },
                "bread": { "held_by": "game", "buy": 2, "limit": 10 },
            },
        });
        let now = tollgate_host::real_time();
        let world = json!({ "id": "c", "world": "bazaar", "type": "world.created", "at": now, "data": { "rules": rules } });
        self.stack.publish(&world.to_string());
        let game = self.game();
        let mut client = game.start_with(|setup| setup.world = "bazaar".into());

        // Godot has no decimal type, so its amounts are text. The others send their own exact numbers.
        let fortune: Value = match self.language.name {
            "godot" => FORTUNE.into(),
            _ => FORTUNE.parse().unwrap(),
        };
        let properties = json!({ "name": "Zoë's \"edge\"", "runes": [1, { "fire": true }] });
        let moves = [
            json!({ "amount": fortune, "currency": GEM }),
            json!({ "amount": 6 }),
            json!({ "amount": 10, "item": ORE }),
            json!({ "amount": 1, "item": SWORD, "instance": ID, "properties": properties }),
            json!({ "amount": 1, "item": SWORD, "instance": "second" }),
            json!({ "amount": 1, "item": "axe", "instance": "third" }),
        ]
        .map(|mut granted| {
            granted["from"] = json!({ "kind": "system", "owner": "quest" });
            granted["to"] = json!({ "kind": "player", "owner": PLAYER });
            granted
        });
        let mut apply = |type_name, data| applied(&mut client, type_name, data);
        apply(
            "transaction.requested",
            json!({ "reason": "quest", "moves": moves }),
        );
        let sell =
            json!({ "side": "sell", "item": ORE, "count": 4, "price": "2.5", "duration_s": 3600 });
        let sell = apply("order.placed", sell);
        let buy =
            json!({ "side": "buy", "item": ORE, "count": 1, "price": fortune, "currency": GEM });
        let buy = apply("order.placed", buy);
        apply(
            "auction.started",
            json!({ "item": SWORD, "instance": "second", "price": 5 }),
        );
        apply(
            "auction.started",
            json!({ "item": "axe", "instance": "third", "price": 5 }),
        );
        apply("group.founded", json!({ "group": ID }));
        apply("shop.ordered", json!({ "item": "bread", "count": 3 }));

        let mut goods = client.order("goods", json!({ "player": PLAYER }));
        let orders = goods["orders"].as_array_mut().unwrap();
        orders.sort_by_key(|order| order[1] == "buy");
        let delivery = &goods["deliveries"][0][0];
        assert_eq!(
            goods,
            json!({
                "items": { ORE: 6, SWORD: 1 },
                "instances": [[ID, SWORD, properties]],
                "escrow": [{ GEM: FORTUNE }, { ORE: 4, SWORD: 1, "axe": 1, "bread": 3 }],
                "orders": [[sell, "sell", ORE, 4, "2.5", "coin", true], [buy, "buy", ORE, 1, FORTUNE, GEM, false]],
                "deliveries": [[delivery, "bread", 3]],
            })
        );
        applied(
            &mut client,
            "delivery.confirmed",
            json!({ "delivery": delivery }),
        );
        let goods = client.order("goods", json!({ "player": PLAYER }));
        assert_eq!(goods["deliveries"], json!([]));

        // In order: the shop, the market, an order book, auctions, a group, an instance, a player's instances.
        let order = json!({ "player": PLAYER, "page": 1, "item": ORE, "currency": GEM, "lot": SWORD, "id": ID });
        let read = client.order("reads", order);
        let entries = read[0]["entries"].as_array().unwrap();
        let bread = entries.iter().find(|entry| entry["item"] == "bread");
        assert_eq!(
            json!([
                bread.unwrap()["may_buy"],
                read[1]["total"],
                read[2]["best_buy"],
                read[3]["total"],
                read[4]["members"],
                read[5]["properties"],
                read[6]["instances"][0]["instance"],
            ]),
            json!([7, 2, FORTUNE, 1, { PLAYER: "owner" }, properties, ID])
        );
        let order = json!({ "player": PLAYER, "page": 2, "item": ORE, "id": "unknown" });
        let read = client.order("reads", order);
        assert_eq!(
            json!([
                read[0]["page"],
                read[1]["page"],
                read[2]["best_sell"],
                read[3]["page"],
                read[3]["total"],
                read[4],
                read[5],
                read[6]["page"],
            ]),
            json!([2, 2, "2.5", 2, 2, null, null, 2])
        );
        assert_eq!(client.just("close"), json!([]));
    }
}

/// Gives the event's id.
fn applied(client: &mut Driver, type_name: &str, data: Value) -> Value {
    let answer = client.order("publish", request(PLAYER, type_name, data));
    assert_eq!(answer["outcome"], "applied", "{type_name}: {answer}");
    answer["id"].clone()
}
