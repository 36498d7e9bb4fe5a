//! Hordes, and fighting them.

use serde_json::{Value, json};
use tollgate_events::Hex;
use tollgate_testkit::Game;

use super::{CALM, oak};

/// One corrupted tile, three hexes out, that always spawns.
const ONE_NEST: &str = "town.hordes.spawn_chance = 1\ntown.map = { radius = 3, corrupted_from = 3, corrupted_tiles = 1 }";

fn hordes(game: &mut Game) -> Value {
    game.midnight().data("hordes.marched")["hordes"].clone()
}

fn distance(horde: &Value) -> u64 {
    serde_json::from_str::<Hex>(&horde["hex"].to_string())
        .unwrap()
        .distance(Hex::BASE)
}

#[test]
fn a_horde_gathers_for_a_night_marches_a_hex_a_night_and_joins_one_siege() {
    let mut game = oak(&[CALM, ONE_NEST]);
    assert_eq!(
        [(); 4].map(|()| distance(&hordes(&mut game)[0])),
        [3, 3, 2, 1]
    );
    let sieges = [(); 2].map(|()| game.midnight().data("siege.resolved"));
    assert_eq!(
        json!(sieges.map(|siege| json!([siege["attack"], siege["monsters"]]))),
        json!([[14, 2], [14, 0]])
    );
}

#[test]
fn a_horde_destroys_the_poles_and_loot_on_its_way() {
    let next = {
        let mut game = oak(&[CALM, ONE_NEST]);
        [(); 3].map(|()| hordes(&mut game))[2][0]["hex"].clone()
    };
    let mut game = oak(&[CALM, ONE_NEST]);
    game.walk_onto(&next).build("pole");
    game.send(
        "ash",
        "items.dropped",
        json!({ "item": "stone", "count": 4 }),
    );
    assert!(!game.hours(61).has("pole.destroyed"));
    let night = game.midnight();
    assert_eq!(night.data("pole.destroyed")["hex"], next);
    assert_eq!(night.data("items.moved")["to"]["owner"], "hordes");
    assert_eq!(
        game.refusal("items.collected", json!({ "item": "stone" })),
        "no_items"
    );
}

#[test]
fn hordes_grow_with_age_and_level_or_either_or_neither() {
    for (growth, size) in [
        ("age_and_level", 5),
        ("age", 3),
        ("level", 4),
        ("neither", 2),
    ] {
        let mut game = oak(&[CALM, ONE_NEST, &format!("town.hordes.growth = '{growth}'")]);
        game.give("timber", 10)
            .give("stone", 10)
            .send("ash", "town.upgraded", json!({}));
        assert_eq!(
            [(); 3].map(|()| hordes(&mut game))[2][1]["size"],
            size,
            "{growth}"
        );
    }
}

#[test]
fn hordes_spawn_at_about_their_chance() {
    let mut game = oak(&[
        CALM,
        "town.hordes = { spawn_chance = 0.25, gather_nights = 0, growth = 'neither', spawn_growth = 'neither' }",
    ]);
    let spawned: u64 = game
        .hours(24 * 100)
        .each("hordes.marched", "spawned")
        .iter()
        .map(|count| count.as_u64().unwrap())
        .sum();
    assert!((70..125).contains(&spawned), "{spawned} in 400 tries");
}

#[test]
fn a_point_of_damage_kills_one_for_an_action_point_or_for_none() {
    for (ap, spent) in [(1, 2), (0, 0)] {
        let mut game = oak(&[
            CALM,
            ONE_NEST,
            &format!("town.hordes.size = 4\ntown.combat.ap = {ap}"),
        ]);
        assert_eq!(game.refusal("monsters.attacked", json!({})), "no_monsters");
        let nest = hordes(&mut game)[0]["hex"].clone();
        let machete = || json!({ "weapon": "machete" });
        assert_eq!(
            game.walk_onto(&nest)
                .refusal("monsters.attacked", machete()),
            "no_items"
        );
        let kills = [json!({}), machete()].map(|attack| {
            game.give("machete", 1)
                .send("ash", "monsters.attacked", attack)
                .each("monsters.slain", "killed")
        });
        assert_eq!(
            (json!(kills), game.ash("ap")),
            (json!([[1], [3]]), json!(997 - spent))
        );
        assert_eq!(game.refusal("monsters.attacked", json!({})), "no_monsters");
    }
}
