//! Moving, searching, light, sight and relays.

use serde_json::{Value, json};
use tollgate_testkit::{Game, HOUR, START};
use tollgate_town::view::Topic;

use super::{CALM, oak};

fn search(game: &mut Game) -> Value {
    game.wait(HOUR)
        .send("ash", "tile.searched", json!({}))
        .data("search.ended")
}

fn known(game: &Game, player: &str) -> Vec<Value> {
    let map = game.read_town(Topic::Map {
        town: "oak".parse().unwrap(),
        player: player.parse().unwrap(),
    });
    map["tiles"].as_array().unwrap().clone()
}

#[test]
fn the_map_follows_the_seed_and_the_town() {
    let map = |seed, town| {
        Game::created(START, json!({ "seed": seed }))
            .world("town.founded", json!({ "town": town }))
            .data("town.established")["tiles"]
            .clone()
    };
    assert_eq!(map(1, "oak"), map(1, "oak"));
    assert!(map(1, "oak") != map(2, "oak") && map(1, "oak") != map(1, "elm"));
    let tiles = map(1, "oak").as_array().unwrap().clone();
    assert_eq!(
        (
            tiles.len(),
            tiles
                .iter()
                .filter(|tile| tile["corrupted"] == true)
                .count()
        ),
        (126, 4)
    );
}

#[test]
fn a_move_is_one_hex_for_one_action_point() {
    let mut game = oak(&[]);
    let to = |q| json!({ "to": { "q": q, "r": 0 } });
    assert_eq!(game.refusal("resident.moved", to(2)), "not_adjacent");
    assert_eq!(
        game.walk_to(6, 0).refusal("resident.moved", to(7)),
        "off_the_map"
    );
    assert_eq!(
        game.walk_to(2, 0).refusal("resident.moved", to(1)),
        "no_action_points"
    );
}

#[test]
fn a_wrong_stamp_holds_up_no_other_search_from_edition_2() {
    for (mut game, is_held_up) in [(Game::on_edition_1(""), true), (Game::new(), false)] {
        game.world("town.founded", json!({ "town": "oak" }));
        game.settle("ash");
        game.walk_to(1, 0).at(24 * HOUR);
        search(&mut game);
        let next = game.at(60).send("ash", "tile.searched", json!({}));
        assert_eq!(next.has("request.refused"), is_held_up);
        assert_eq!(next.0[0]["at"] == json!(game.now), !is_held_up);
        for second in [59, 61] {
            assert_eq!(
                game.at(second).refusal("tile.searched", json!({})),
                "on_cooldown"
            );
        }
    }
}

#[test]
fn a_search_an_hour_finds_something_three_times_in_four_and_less_in_the_dark() {
    assert_eq!(oak(&[]).refusal("tile.searched", json!({})), "at_base");
    for (q, expected) in [(1, 450_usize), (2, 300)] {
        let mut game = oak(&[]);
        game.walk_to(q, 0);
        let finds = (0..600)
            .filter(|_| search(&mut game)["found"].is_string())
            .count();
        assert!(finds.abs_diff(expected) < 40, "{finds}");
        let carried: u64 = game
            .ash("pack")
            .as_object()
            .unwrap()
            .values()
            .map(|count| count.as_u64().unwrap())
            .sum();
        assert_eq!(carried, finds as u64);
        assert_eq!(
            game.wait(HOUR - 1).refusal("tile.searched", json!({})),
            "on_cooldown"
        );
    }
}

#[test]
fn a_pole_lights_only_when_linked_to_the_base_or_also_when_isolated() {
    for (light, isolated_is_dark) in [("linked", true), ("any", false)] {
        let mut game = oak(&[CALM, &format!("town.poles.light = '{light}'")]);
        game.walk_to(2, 0).build("pole");
        assert_eq!(search(game.walk_to(3, 0))["dark"], false);
        game.walk_to(5, 0).build("pole");
        assert_eq!(
            search(&mut game)["dark"],
            isolated_is_dark,
            "three hexes from the last"
        );
        game.walk_to(4, 0).build("pole");
        assert_eq!(search(game.walk_to(6, 0))["dark"], false);
    }
}

#[test]
fn neighbouring_biomes_take_restored_binoculars_or_are_always_seen() {
    let mut game = oak(&[CALM]);
    assert_eq!(
        known(game.give("broken_binoculars", 1).give("scrap", 1), "ash").len(),
        1
    );
    game.send("ash", "item.crafted", json!({ "item": "binoculars" }));
    for game in [game, oak(&["town.map.sight = 'always'"])] {
        let tiles = known(&game, "ash");
        assert_eq!(
            (
                tiles.len(),
                tiles
                    .iter()
                    .filter(|tile| tile["contents"].is_null())
                    .count()
            ),
            (7, 6)
        );
        assert!(tiles.iter().all(|tile| tile["biome"].is_string()));
    }
}

#[test]
fn a_map_shows_a_tile_as_that_resident_last_saw_it() {
    let mut game = oak(&[CALM]);
    game.settle("bo");
    let step = |game: &mut Game, q| {
        drop(game.send("bo", "resident.moved", json!({ "to": { "q": q, "r": 0 } })))
    };
    step(&mut game, 1);
    step(&mut game, 0);
    game.walk_to(1, 0).build("pole");
    game.walk_to(2, 0);
    let poles = |game: &Game, player| {
        known(game, player)
            .iter()
            .map(|tile| tile["contents"]["pole"].clone())
            .collect::<Value>()
    };
    assert_eq!(
        [poles(&game, "ash"), poles(&game, "bo")],
        [json!([false, true, false]), json!([false, false])]
    );
    step(&mut game, 1);
    assert_eq!(poles(&game, "bo"), json!([false, true]));
}

#[test]
fn each_relay_cuts_12_points_then_16_until_someone_spends_2_action_points_on_it() {
    let mut game = oak(&[CALM, "town.relays.chance = 1"]);
    let relay = game.walk_to(1, 0).midnight().data("relay.corrupted")["hex"].clone();
    assert_eq!(search(&mut game)["chance"], "0.63");
    game.midnight();
    assert_eq!(search(&mut game)["chance"], "0.47");
    let before = game.walk_onto(&relay).ash("ap").as_u64().unwrap();
    game.send("ash", "relay.disabled", json!({}));
    assert_eq!(game.ash("ap"), before - 2);
    assert_eq!(game.refusal("relay.disabled", json!({})), "no_relay");
    assert_eq!(search(game.walk_to(1, 0))["chance"], "0.63");
}

#[test]
fn a_residents_map_and_pack_read_the_same_once_the_town_has_fallen_or_the_world_has_closed() {
    let endings: [fn(&mut Game); 2] = [
        |game| {
            game.publish("town.power = { drain = 24000, timing = 'hourly' }");
            assert!(game.hours(1).has("town.fell"));
        },
        |game| drop(game.world("world.closed", json!({}))),
    ];
    for end in endings {
        let mut game = oak(&[CALM]);
        game.give("timber", 3).give("binoculars", 1).walk_to(2, 0);
        game.send("ash", "items.dropped", json!({ "item": "timber" }));
        game.walk_to(3, -3);
        let known = |game: &Game| {
            let map = game.read_town(Topic::Map {
                town: "oak".parse().unwrap(),
                player: "ash".parse().unwrap(),
            });
            json!([map, game.ash("pack"), game.town("living")])
        };
        let before = known(&game);
        end(&mut game);
        assert_eq!(known(&game), before);
    }
}
