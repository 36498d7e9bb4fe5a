//! Each chunk's zone, and the reveal token.

use serde_json::{Value, json};
use tollgate_testkit::{Game, START};

fn seeded(seed: u64) -> Game {
    Game::created(START, json!({ "seed": seed })).hiring("ash", &["miner"])
}

fn zone_of(game: &mut Game, chunk_x: i64, chunk_z: i64, biome: &str) -> Value {
    let place = json!({ "zone": null, "biome": biome, "pos": { "x": chunk_x * 16 + 3, "z": chunk_z * 16 } });
    let zone = game.act_with("mine.stone", place).receipt()["evidence"]["zone"].clone();
    if zone.is_null() {
        json!("normal")
    } else {
        zone
    }
}

fn survey(mut game: Game, biome: &str) -> Vec<Value> {
    (0..1000).map(|x| zone_of(&mut game, x, 0, biome)).collect()
}

#[test]
fn the_draw_follows_the_seed_and_the_biomes_weights() {
    assert_eq!(survey(seeded(1), "desert"), survey(seeded(1), "desert"));
    assert_ne!(survey(seeded(1), "desert"), survey(seeded(2), "desert"));
    for (biome, zone, percent) in [
        ("desert", "depleted", 34),
        ("mountains", "rich", 30),
        ("unlisted", "normal", 70),
    ] {
        let count = survey(seeded(1), biome)
            .iter()
            .filter(|drawn| *drawn == zone)
            .count();
        assert!(
            count.abs_diff(percent * 10) < 50,
            "{count} of 1000 {biome} chunks are {zone}"
        );
    }
}

const ALL_RICH: &str =
    "payout.zones.weights = { normal = 0, rich = 1, depleted = 0, dangerous = 0 }";
const ALL_DEPLETED: &str =
    "payout.zones.weights = { normal = 0, rich = 0, depleted = 1, dangerous = 0 }";

#[test]
fn a_chunk_keeps_its_draw_and_a_zone_that_the_game_names_is_for_that_action_alone() {
    let mut game = Game::with(ALL_RICH).hiring("ash", &["miner"]);
    assert_eq!(zone_of(&mut game, 0, 0, "any"), "rich");
    game.publish(ALL_DEPLETED);
    let named = json!({ "zone": "dangerous", "pos": { "x": 0, "z": 0 } });
    assert_eq!(game.act_with("mine.stone", named).factor(3), "1.5");
    assert_eq!(
        [
            zone_of(&mut game, 0, 0, "desert"),
            zone_of(&mut game, 1, 0, "any")
        ],
        ["rich", "depleted"]
    );
}

#[test]
fn acting_in_another_zone_than_before_is_announced() {
    let mut game = Game::working(&["miner"]);
    let entered = ["rich", "rich", "normal"].map(|zone| {
        game.act_with("mine.stone", json!({ "zone": zone }))
            .each("zone.entered", "zone")
    });
    assert_eq!(json!(entered), json!([["rich"], [], ["normal"]]));
}

#[test]
fn a_token_reveals_the_nine_chunks_as_they_will_pay() {
    let mut game = seeded(7);
    let reveal = || json!({ "pos": { "x": -1, "z": 40 }, "biome": "caves" });
    game.grant("ash", 1500).buy("chunk_reveal_token");
    let revealed = game
        .send("ash", "chunks.revealed", reveal())
        .data("zones.revealed");
    let places = (1..=3).flat_map(|z| (-2..=0).map(move |x| (x, z)));
    let paid =
        places.map(|(x, z)| json!({ "x": x, "z": z, "zone": zone_of(&mut game, x, z, "plains") }));
    assert_eq!(revealed["chunks"], paid.collect::<Value>());
    assert_eq!(game.refusal("chunks.revealed", reveal()), "no_reveal_token");
}

#[test]
fn an_unloaded_chunk_is_unknown_and_left_undrawn() {
    let mut game = Game::with(ALL_RICH).hiring("ash", &["miner"]);
    game.grant("ash", 1500).buy("chunk_reveal_token");
    let reveal = json!({ "pos": { "x": 0, "z": 0 }, "unloaded": [{ "x": -1, "z": -1 }, [0, -1]] });
    let chunks = game
        .send("ash", "chunks.revealed", reveal)
        .data("zones.revealed")["chunks"]
        .clone();
    assert_eq!(
        json!([0, 1, 2].map(|index| &chunks[index]["zone"])),
        json!([null, null, "rich"])
    );
    game.publish(ALL_DEPLETED);
    assert_eq!(
        [
            zone_of(&mut game, -1, -1, "any"),
            zone_of(&mut game, 1, -1, "any")
        ],
        ["depleted", "rich"]
    );
}
