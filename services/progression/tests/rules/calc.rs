//! Calculations on the realm's example tables.

use serde_json::{Value, json};
use tollgate_engine::{
    book::Book,
    calc::{Snapshot, calculate},
};
use tollgate_testkit::overlay;

use super::realm;

fn ask_about(player: Snapshot, question: &str) -> Result<Value, String> {
    let book = Book::default()
        .overlaid(&overlay("progression.preset = 'realm'"))
        .unwrap();
    let (name, arguments) = question.split_once(' ').unwrap_or((question, ""));
    let pairs = arguments
        .split_whitespace()
        .filter_map(|pair| pair.split_once('='));
    calculate(
        &book,
        name,
        &pairs
            .map(|(key, value)| (key.into(), value.into()))
            .collect(),
        player,
    )
    .map(|answer| json!(answer))
}

fn ask(question: &str) -> Value {
    ask_about(Snapshot::default(), question).unwrap()
}

#[test]
fn each_answer_comes_from_the_tables_and_names_their_weakest_authority() {
    for (question, authority, key, expected) in [
        ("level xp=1622", "partial", "level", json!(9)),
        ("level xp=1622", "partial", "xp_to_go", json!("1")),
        (
            "level xp=5000 target=100",
            "partial",
            "xp_to_go",
            json!("10000000"),
        ),
        ("level xp=10005000", "partial", "xp_to_go", Value::Null),
        (
            "damage_bonus style=melee melee=47",
            "community_verified",
            "damage_bonus",
            json!(4),
        ),
        // Two swords take four bars and ten charcoal, which is four logs at three a go.
        (
            "recipe item=iron_sword count=2",
            "house",
            "materials",
            json!({ "rat_hide": 2, "iron_ore": 8, "pine_log": 4 }),
        ),
        (
            "recipe item=iron_sword count=2",
            "house",
            "xp",
            json!({ "smithing": "200", "crafting": "16" }),
        ),
        (
            "equip item=alder_bow archery=12 agility=5",
            "house",
            "can",
            json!(true),
        ),
        (
            "equip item=alder_bow archery=11",
            "house",
            "can",
            json!(false),
        ),
        (
            "equip item=alder_bow archery=12",
            "house",
            "can",
            Value::Null,
        ),
        (
            "locations of=fen_wisp",
            "house",
            "locations",
            json!(["reed_marsh", "star_crater"]),
        ),
        (
            "quest quest=the_fallen_star mining=40 melee=20 smithing=14",
            "house",
            "can",
            json!(false),
        ),
    ] {
        let answer = ask(question);
        assert_eq!(
            [&answer[key], &answer["authority"]],
            [&expected, &json!(authority)],
            "{question}"
        );
    }
    let best = json!({ "monster": "quarry_golem", "chance": "0.3", "locations": ["old_quarry"] });
    assert_eq!(ask("drops item=copper_ore")["sources"][0], best);
}

#[test]
fn defence_stands_against_melee_and_archery_and_magic_defence_against_magic() {
    for (style, golem, is_weak) in [
        ("melee", 40, false),
        ("archery", 40, false),
        ("magic", 8, true),
    ] {
        let rows = &ask(&format!(
            "compare monsters=quarry_golem,marsh_rat style={style}"
        ))["monsters"];
        assert_eq!(
            json!([
                rows[0]["defence"],
                rows[0]["weak_to_style"],
                rows[1]["damage_taken"]
            ]),
            json!([golem, is_weak, "normal"])
        );
    }
}

#[test]
fn mining_quickens_by_its_formula_and_woodcutting_by_its_tables() {
    for (question, ticks) in [
        (
            "mining_ticks ore=iron_ore pickaxe=copper mining=9",
            Value::Null,
        ),
        (
            "mining_ticks ore=iron_ore pickaxe=copper mining=11",
            json!(20),
        ),
        (
            "mining_ticks ore=iron_ore pickaxe=copper mining=12",
            json!(19),
        ),
        (
            "mining_ticks ore=iron_ore pickaxe=iron mining=12",
            json!(17),
        ),
        (
            "mining_ticks ore=iron_ore pickaxe=starmetal mining=100",
            json!(1),
        ),
        (
            "mining_ticks ore=meteor pickaxe=copper mining=49",
            json!(30),
        ),
        (
            "mining_ticks ore=meteor pickaxe=copper mining=50",
            json!(29),
        ),
        (
            "mining_ticks ore=rubble_pile pickaxe=copper mining=25",
            json!(8),
        ),
        (
            "woodcutting_ticks tree=alder axe=copper woodcutting=11",
            Value::Null,
        ),
        (
            "woodcutting_ticks tree=alder axe=copper woodcutting=24",
            json!(18),
        ),
        (
            "woodcutting_ticks tree=alder axe=iron woodcutting=25",
            json!(12),
        ),
    ] {
        assert_eq!(ask(question)["ticks"], ticks, "{question}");
    }
}

#[test]
fn an_unknown_formula_is_named_and_gives_no_number() {
    for name in [
        "hit_chance",
        "damage_per_second",
        "kill_time",
        "survivability",
        "recommended_level",
        "max_run_steps",
        "max_sleep_points",
    ] {
        let answer = ask(&format!("{name} monster=marsh_rat melee=50"));
        assert_eq!(
            json!([answer["known"], answer["authority"]]),
            json!([false, "unknown"])
        );
        assert!(
            answer["missing_formula"].is_string()
                && !answer.to_string().contains(|c: char| c.is_ascii_digit()),
            "{answer}"
        );
    }
}

#[test]
fn a_profile_supplies_levels_items_and_quests() {
    let mut game = realm();
    let profile = json!({ "source": "api", "username": "wren", "skills": { "smithing": 18, "melee": 3 },
                          "inventory": { "iron_bar": 1, "iron_sword": 1 }, "bank": { "iron_bar": 3 }, "quests": { "rats_in_the_reeds": true } });
    game.send("ash", "profile.imported", profile);
    for (question, can) in [
        ("craft item=iron_helm", true),
        ("craft item=iron_helm count=2", false),
        ("quest quest=a_blade_for_the_guard", true),
    ] {
        let player = serde_json::from_str(&game.ash("imported").to_string()).unwrap();
        assert_eq!(
            ask_about(player, question).unwrap()["can"],
            can,
            "{question}"
        );
    }
    assert_eq!(ask("craft item=iron_helm smithing=18")["can"], Value::Null);
}

#[test]
fn a_question_that_makes_no_sense_is_told_why() {
    for (question, said) in [
        ("recipie item=x", "did you mean `recipe`?"),
        ("recipe", "`item` is required"),
        ("recipe item=iron_swrod", "did you mean `iron_sword`?"),
        ("recipe item=iron_sword cuont=2", "did you mean `count`?"),
        ("recipe item=iron_sword count=1000000000", "more than 10^9"),
        ("level xp=NaN", "xp: `NaN` is not a number"),
        (
            "equip item=iron_helm health=101",
            "outside the levels, 1 to 100",
        ),
        (
            "mining_ticks ore=iron_ore pickaxe=iron",
            "give it as `mining=LEVEL`",
        ),
    ] {
        let error = ask_about(Snapshot::default(), question).unwrap_err();
        assert!(error.contains(said), "{error}");
    }
}
