//! Buildings, fuel and town levels.

use serde_json::{Value, json};

use super::{CALM, oak};

fn order(building: &str) -> Value {
    json!({ "building": building })
}

#[test]
fn ten_walls_in_sequence_the_wire_and_the_bulkhead_add_their_defence() {
    let mut game = oak(&[CALM, "town.founding.defence = 5"]);
    assert_eq!(
        game.refusal("building.ordered", order("wall_2")),
        "needs_building"
    );
    let walls = (1..=10)
        .map(|number| format!("wall_{number}"))
        .zip([3, 5, 7, 9, 12, 15, 18, 22, 26, 32]);
    let mut defence = 5;
    for (building, adds) in walls.chain([("barbed_wire".into(), 1), ("bulkhead".into(), 3)]) {
        game.build(&building);
        defence += adds;
        assert_eq!(game.town("defence"), defence, "{building}");
    }
}

#[test]
fn each_building_takes_exactly_its_cost_from_the_bank() {
    let mut game = oak(&[CALM]);
    for building in ["hydroponics", "sentry"] {
        assert_eq!(
            game.refusal("building.ordered", order(building)),
            "needs_building"
        );
    }
    for (building, cost) in [
        ("well", &[("timber", 2), ("stone", 3)][..]),
        ("hydroponics", &[("timber", 2), ("stone", 1), ("scrap", 1)]),
        ("barbed_wire", &[("scrap", 2)]),
        ("bulkhead", &[("scrap", 1), ("stone", 3)]),
        ("sentry", &[("scrap", 2), ("circuit_board", 1)]),
    ] {
        for (item, count) in cost {
            assert_eq!(
                game.refusal("building.ordered", order(building)),
                "no_items"
            );
            game.bank(item, *count);
        }
        assert_eq!(
            game.send("ash", "building.ordered", order(building))
                .data("building.completed")["building"],
            building
        );
        assert_eq!(game.town("bank"), json!({}));
    }
    game.midnight();
    assert_eq!(
        game.town("bank"),
        json!({ "water": 10, "rations": 3, "salad": 10 })
    );
}

#[test]
fn away_from_the_base_only_the_pack_is_at_hand() {
    let mut game = oak(&[CALM]);
    game.bank("scrap", 5).give("wire", 1);
    assert_eq!(game.refusal("building.ordered", order("pole")), "at_base");
    game.walk_to(1, 0);
    for (type_name, data, reason) in [
        ("building.ordered", order("pole"), "no_items"),
        ("building.ordered", order("barbed_wire"), "not_at_base"),
        ("building.ordered", order("moat"), "unknown_building"),
        ("items.withdrawn", json!({ "item": "scrap" }), "not_at_base"),
        ("items.deposited", json!({ "item": "wire" }), "not_at_base"),
        ("items.granted", json!({ "item": "gold" }), "unknown_item"),
        ("town.upgraded", json!({}), "not_at_base"),
    ] {
        assert_eq!(game.refusal(type_name, data), reason);
    }
    assert!(
        game.give("scrap", 1)
            .send("ash", "building.ordered", order("pole"))
            .has("pole.raised")
    );
    assert_eq!(game.ash("pack"), json!({}));
    assert_eq!(
        game.refusal("building.ordered", order("pole")),
        "already_built"
    );
}

#[test]
fn fuel_gives_its_power_up_to_a_capacity_that_a_battery_raises() {
    for (item, power) in [("fuel_can", "55"), ("fuel_drum", "70"), ("fuel_cell", "90")] {
        let mut game = oak(&["town.power.drain = 70"]);
        let fuel = || json!({ "item": item });
        assert_eq!(
            game.bank(item, 9).refusal("fuel.burned", fuel()),
            "power_full"
        );
        game.midnight();
        game.send("ash", "fuel.burned", fuel());
        assert_eq!(game.town("power"), power);
        game.build("battery");
        (0..3).for_each(|_| drop(game.send("ash", "fuel.burned", fuel())));
        assert_eq!([game.town("power"), game.town("capacity")], ["120", "120"]);
    }
}

#[test]
fn a_town_rises_to_its_top_level() {
    let mut game = oak(&[CALM]);
    assert_eq!(game.refusal("town.upgraded", json!({})), "no_items");
    game.bank("timber", 60)
        .bank("stone", 60)
        .bank("scrap", 30)
        .bank("circuit_board", 2);
    let levels = [(); 3].map(|()| {
        game.send("ash", "town.upgraded", json!({}))
            .data("town.advanced")["level"]
            .clone()
    });
    assert_eq!(levels, [2, 3, 4]);
    assert_eq!(game.refusal("town.upgraded", json!({})), "top_level");
}
