//! Quests, played from the atlas.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use tollgate_engine::{
    book::{Book, COMPLETE},
    calc::calculate,
};
use tollgate_testkit::{Game, overlay};

use crate::{complete, held, stock};

const QUESTS: &str = "
[progression.presets.complete.atlas.quests]
first = { steps = [
  { name = 'Dig', counts.actions = ['mine.*'], target = 2 },
  { counts.actions = ['mine.*', 'chop.oak'], target = 1 },
], reward.coins = 10 }
second = { after = ['first'], levels.melee = 2, items.bone = 3, reward.coins = 5 }
";

fn quest(id: &str) -> Value {
    json!({ "quest": id })
}

fn status(game: &Game, id: &str) -> Value {
    game.ash("goals")[id]["status"].clone()
}

#[test]
fn a_quests_steps_count_in_order_once_it_is_started() {
    let mut game = complete(QUESTS);
    game.act("mine.stone");
    assert_eq!(status(&game, "first"), "available");
    assert_eq!(
        game.refusal("quest.handed_in", quest("first")),
        "not_started"
    );
    game.send("ash", "quest.started", quest("first"));
    assert_eq!(
        game.refusal("quest.started", quest("first")),
        "already_started"
    );
    game.act("chop.oak");
    game.act_with("mine.stone", json!({ "count": 5 }));
    assert_eq!(
        game.ash("goals")["first"]["steps"],
        json!([{ "name": "Dig", "count": 2, "target": 2 }, { "name": null, "count": 0, "target": 1 }])
    );
    assert_eq!(
        game.refusal("quest.handed_in", quest("first")),
        "steps_left"
    );
    assert!(game.act("chop.oak").has("goal.completed"));
    assert_eq!(
        game.refusal("quest.started", quest("first")),
        "already_completed"
    );
    assert_eq!(
        json!([game.balance("ash"), game.ash("snapshot")["quests"]["first"]]),
        json!(["10", true])
    );
}

#[test]
fn a_quest_takes_its_levels_its_earlier_quests_and_its_items() {
    let mut game = complete(QUESTS);
    assert_eq!(
        game.refusal("quest.started", quest("secnod")),
        "unknown_quest"
    );
    assert_eq!(
        game.refusal("quest.started", quest("second")),
        "level_too_low"
    );
    game.train("melee", 109);
    assert_eq!(
        game.refusal("quest.started", quest("second")),
        "quest_locked"
    );
    game.send("ash", "quest.started", quest("first"));
    (0..3).for_each(|_| drop(game.act("mine.stone")));
    game.send("ash", "quest.started", quest("second"));
    stock(&mut game, "bone", 2);
    assert_eq!(status(&game, "second"), "ready");
    assert_eq!(
        game.refusal("quest.handed_in", quest("second")),
        "insufficient_items"
    );
    stock(&mut game, "bone", 5);
    game.send("ash", "quest.handed_in", quest("second"));
    assert_eq!(
        game.refusal("quest.handed_in", quest("second")),
        "already_completed"
    );
    assert_eq!(
        json!([held(&game, "bone"), game.balance("ash")]),
        json!([4, "15"])
    );
}

#[test]
fn calc_reads_the_same_tables_with_the_players_own_inventory_and_lists_the_steps() {
    let book = Book::default()
        .overlaid(&overlay(COMPLETE))
        .unwrap()
        .overlaid(&overlay(QUESTS))
        .unwrap();
    let mut game = complete(QUESTS);
    let ask = |game: &Game, name, key: &str, value: &str| {
        let player = serde_json::from_str(&game.ash("snapshot").to_string()).unwrap();
        let arguments = BTreeMap::from([(key.into(), value.into())]);
        json!(calculate(&book, name, &arguments, player).unwrap())
    };
    stock(&mut game, "wheat", 1);
    assert_eq!(ask(&game, "craft", "item", "bread")["can"], false);
    stock(&mut game, "wheat", 100);
    assert_eq!(ask(&game, "craft", "item", "bread")["can"], true);
    assert_eq!(
        ask(&game, "quest", "quest", "first")["steps"][0]["name"],
        "Dig"
    );
    assert_eq!(
        ask(&game, "quest", "quest", "second")["requirements"][0]["met"],
        false
    );
    let melee = ask(&game, "level", "skill", "melee");
    assert_eq!(
        [&melee["xp_to_go"], &melee["keys"][1], &melee["authority"]],
        ["109", "progression.presets.realm.levels.xp", "partial"]
    );
}

#[test]
fn a_quest_is_locked_until_the_player_has_its_levels() {
    let mut game = complete(
        "progression.presets.complete.atlas.quests.hard = { levels.melee = 2, items.bone = 1 }",
    );
    game.train("melee", 108);
    assert_eq!(status(&game, "hard"), "locked");
    game.train("melee", 1);
    assert_eq!(status(&game, "hard"), "available");
}
