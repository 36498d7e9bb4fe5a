//! Whatever residents do, no item is made or lost outside a named source or sink.

use std::collections::BTreeMap;

use proptest::{prelude::*, sample::select, test_runner::RngSeed};
use serde_json::{Value, json};

use super::oak;

const WILD: &str = "town.hordes.spawn_chance = 0.7\ntown.map = { radius = 2, corrupted_from = 2 }\ntown.founding = { power = 900, defence = 9 }
                    town.siege.breach = ['resident', 'pole']\ntown.sentry.shots = 2";

fn request() -> impl Strategy<Value = (&'static str, Value)> {
    let item = || {
        select(&[
            "timber",
            "stone",
            "scrap",
            "wire",
            "ammo",
            "water",
            "circuit_board",
            "fuel_can",
        ])
    };
    let handling = select(&[
        "items.granted",
        "items.granted",
        "items.deposited",
        "items.withdrawn",
        "items.dropped",
        "items.collected",
    ]);
    let buildings = select(&["well", "hydroponics", "barbed_wire", "sentry", "pole"]);
    prop_oneof![
        10 => (handling, item(), 1..6).prop_map(|(type_name, item, count)| (type_name, json!({ "item": item, "count": count }))),
        3 => (select(&["food.consumed", "item.crafted", "fuel.burned"]), item()).prop_map(|(type_name, item)| (type_name, json!({ "item": item }))),
        3 => buildings.prop_map(|building| ("building.ordered", json!({ "building": building }))),
        2 => (-1..2, -1..1).prop_map(|(q, r)| ("resident.moved", json!({ "to": { "q": q, "r": r } }))),
        2 => select(&["tile.searched", "monsters.attacked", "clock.advanced"]).prop_map(|type_name| (type_name, json!({}))),
        1 => Just(("sentry.loaded", json!({ "count": 1 }))),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn items_are_conserved(history in prop::collection::vec((select(&["ash", "bo"]), request()), 1..300)) {
        let mut game = oak(&[WILD]);
        game.settle("bo");
        let mut counts = BTreeMap::<String, BTreeMap<String, i64>>::new();
        for (player, (type_name, data)) in history {
            let caused = if type_name == "clock.advanced" { game.hours(9) } else { game.send(player, type_name, data) };
            prop_assert!(!caused.has("request.refused") || caused.0.len() == 1);
            for entry in caused.of_type("items.moved").iter().map(|event| &event["data"]) {
                for (side, sign) in [("from", -1), ("to", 1)] {
                    let held = counts.entry(entry[side].to_string()).or_default();
                    let count = held.entry(entry["item"].as_str().unwrap().into()).or_default();
                    *count += sign * entry["count"].as_i64().unwrap();
                    prop_assert!(*count >= 0 || entry[side]["kind"] == "system");
                    held.retain(|_, count| *count != 0);
                }
            }
        }
        let packs = ["ash", "bo"].map(|player| ("pack", player, game.state(player)["pack"].clone()));
        for (kind, owner, held) in [("bank", "", game.town("bank")), ("sentry", "", game.town("sentry"))].into_iter().chain(packs) {
            prop_assert_eq!(json!(counts.remove(&json!({ "kind": kind, "owner": owner }).to_string()).unwrap_or_default()), held);
        }
    }
}
