//! What a town and a job do to each other.

use serde_json::{Value, json};
use tollgate_testkit::Game;

use crate::{amount, assert_no_faults, bonuses, complete, held, stock};

/// No horde or siege ends the town before a test does.
const CALM: &str =
    "town.hordes = { spawn_chance = 0, spawn_growth = 'neither' }\ntown.founding.defence = 1000\n";

fn resident_of(mut game: Game) -> Game {
    game.world("town.founded", json!({ "town": "oak" }));
    game.settle("ash");
    game.hiring("ash", &["miner"])
}

fn resident(more: &str) -> Game {
    resident_of(complete(&format!("{CALM}{more}")))
}

fn donation(item: &str, count: u32) -> Value {
    json!({ "item": item, "count": count })
}

#[test]
fn a_resident_donates_what_they_mined_chopped_or_bought_and_builds_with_it() {
    let mut game = resident("");
    game.act_with("mine.stone", json!({ "count": 4 }));
    game.act_with("chop.oak", json!({ "count": 1 }));
    game.grant("ash", 10_000).buy("timber");
    game.buy("bread");
    for (item, count) in [("stone", 3), ("timber", 2), ("bread", 1)] {
        assert_eq!(
            game.send("ash", "items.donated", donation(item, count))
                .data("donation.received")["count"],
            count
        );
    }
    assert_eq!(
        game.town("bank"),
        json!({ "bread": 1, "stone": 3, "timber": 2 })
    );
    assert_eq!(
        game.refusal("items.donated", donation("stone", 2)),
        "insufficient_items"
    );
    assert_eq!(
        game.refusal("items.donated", donation("gem", 1)),
        "unknown_item"
    );
    assert!(
        game.send("ash", "building.ordered", json!({ "building": "well" }))
            .has("building.completed")
    );
    assert_no_faults(&game);
}

#[test]
fn a_donation_that_no_town_can_take_comes_back_and_counts_for_nothing() {
    let mut game = complete("goals.giver = { counts.event = 'donation.received', target = 1 }");
    stock(&mut game, "stone", 5);
    let sent = game.send("ash", "items.donated", donation("stone", 5));
    assert_eq!(sent.data("goods.returned")["reason"], "not_resident");
    assert!(
        !sent.has("request.refused"),
        "a game would give its own goods back too"
    );
    stock(&mut game, "water", 1);
    game.send(
        "ash",
        "food.consumed",
        json!({ "item": "water", "from": "inventory" }),
    );
    assert_eq!(held(&game, "water"), 1);
    assert!(held(&game, "stone") == 5 && !sent.has("goal.advanced"));
    assert_no_faults(&game);
}

#[test]
fn searching_and_fighting_earn() {
    let mut game = resident_of(complete(
        "links.towns = { search.coins = 20, kill.coins = 15 }
        town.hordes = { spawn_chance = 1, size = 9 }
        town.map = { radius = 1, corrupted_from = 1, corrupted_tiles = 6 }",
    ));
    game.walk_to(1, 0).send("ash", "tile.searched", json!({}));
    assert_eq!(game.refusal("tile.searched", json!({})), "on_cooldown");
    assert_eq!(game.balance("ash"), "20");
    game.midnight();
    let fight = game
        .give("club", 1)
        .send("ash", "monsters.attacked", json!({ "weapon": "club" }));
    assert_eq!(
        [
            &fight.data("coins.moved")["amount"],
            &fight.data("coins.moved")["from"]["owner"]
        ],
        ["30", "town:kill"]
    );
}

#[test]
fn a_starving_resident_works_at_a_penalty_and_a_dead_one_is_unpaid_until_they_join_another_town() {
    let mut game = resident("links.towns.starving = { coins = 0.5, xp = 0.5 }");
    game.publish("remove = ['links.night']");
    let plain = amount(&game.act("mine.iron_ore").gross());
    // The second toll empties their thirst.
    assert_eq!(
        game.hours(38).data("standing.changed")["standing"],
        "starving"
    );
    let weak = game.act("mine.iron_ore");
    assert_eq!(
        (bonuses(&weak), amount(&weak.gross()).times(2)),
        (json!(["starving"]), plain)
    );
    game.give("water", 1).give("rations", 1);
    for item in ["water", "rations"] {
        game.send("ash", "food.consumed", json!({ "item": item }));
    }
    assert_eq!(amount(&game.wait(60).act("mine.iron_ore").gross()), plain);

    assert!(game.hours(48).has("resident.died"));
    let ore = held(&game, "iron_ore");
    assert_eq!(
        json!([
            game.act("mine.iron_ore").paid_or_skipped(),
            game.ash("standing")
        ]),
        json!(["resident_dead", "dead"])
    );
    assert_eq!(held(&game, "iron_ore"), ore);
    game.world("town.founded", json!({ "town": "elm" }));
    game.send("ash", "town.joined", json!({ "town": "elm" }));
    assert_eq!(amount(&game.act("mine.iron_ore").gross()), plain);
    assert_no_faults(&game);
}

#[test]
fn the_survivors_of_a_fallen_town_starve_no_more() {
    let mut game = resident("town.power.drain = 50");
    let two_nights = game.hours(38);
    assert!(two_nights.has("town.fell") && game.ash("thirst") == "0");
    assert_eq!(game.ash("standing"), "well");
}

#[test]
fn an_existing_world_pays_its_dead_until_its_book_asks_and_again_once_it_stops_asking() {
    let mut game = resident_of(Game::with(CALM));
    assert!(!game.hours(72).has("follow_up.raised"));
    assert_eq!(
        [game.ash("alive"), game.act("mine.stone").paid_or_skipped()],
        [json!(false), json!("paid")]
    );
    game.publish("links.towns.dead_unpaid = true");
    assert_eq!(game.act("mine.stone").paid_or_skipped(), "resident_dead");
    game.publish("remove = ['links']");
    assert_eq!(game.act("mine.stone").paid_or_skipped(), "paid");

    // They moved while the link was off.
    game.world("town.founded", json!({ "town": "elm" }));
    game.send("ash", "town.joined", json!({ "town": "elm" }));
    game.publish("links.towns.dead_unpaid = true");
    assert_eq!(game.act("mine.stone").paid_or_skipped(), "paid");
}

#[test]
fn a_siege_counts_for_each_living_resident() {
    let mut game = resident(
        "goals.guard = { counts = { event = 'siege.resolved', where.breached = 0 }, target = 1, reward.coins = 7 }",
    );
    game.settle("bo");
    game.send("cy", "player.joined", json!({}));
    game.midnight();
    assert_eq!(
        ["ash", "bo", "cy"].map(|player| game.balance(player)),
        ["7", "7", "0"]
    );
}

#[test]
fn the_spawn_rate_grows_with_nights_or_with_level() {
    let spawned = |growth: &str, upgrades: bool| {
        let mut game = Game::with(&format!(
            "[town]
            founding = {{ defence = 100000, power = 100000 }}
            vitals.hourly = false
            toll = {{ hunger = 0, thirst = 0 }}
            hordes = {{ spawn_chance = 0, gather_nights = 0, spawn_growth = '{growth}', spawn_per_night = 0.5, spawn_per_level = 1 }}"
        ));
        game = resident_of(game);
        if upgrades {
            game.give("timber", 100)
                .give("stone", 100)
                .send("ash", "town.upgraded", json!({}))
                .data("town.advanced");
        }
        let nights = game.hours(24 * 3).each("hordes.marched", "spawned");
        [
            nights[0].as_u64().unwrap(),
            nights[2].as_u64().unwrap().min(1),
        ]
    };
    assert_eq!(spawned("neither", true), [0, 0]);
    assert_eq!(spawned("age", true), [0, 1]);
    assert_eq!(spawned("level", false), [0, 0]);
    assert_eq!(spawned("level", true)[0], 4);
}

#[test]
fn an_hour_is_searched_once_however_many_stamps_come_between() {
    let mut game = resident("links.towns.search.coins = 1");
    game.walk_to(1, 0);
    for _ in 0..3 {
        for hour in -5..12 {
            game.at(hour * 3600).send("ash", "tile.searched", json!({}));
        }
    }
    assert_eq!(game.balance("ash"), "12");
}

#[test]
fn an_ability_is_used_once_in_a_cooldown_however_many_stamps_come_between() {
    let mut game = resident("");
    let mut used = |minute: i64| {
        game.at(minute * 60)
            .send("ash", "ability.triggered", json!({ "tool": "pickaxe" }))
            .has("ability.used")
    };
    assert_eq!(
        (0..12).chain(0..12).filter(|minute| used(*minute)).count(),
        12
    );
}

#[test]
fn the_dead_hand_in_no_quest() {
    let mut game = resident("progression.presets.complete.atlas.quests.fetch.items.bone = 1");
    stock(&mut game, "bone", 1);
    game.send("ash", "quest.started", json!({ "quest": "fetch" }));
    game.hours(72);
    assert_eq!(
        game.refusal("quest.handed_in", json!({ "quest": "fetch" })),
        "resident_dead"
    );
}
