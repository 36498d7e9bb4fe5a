//! Players who come and go, and the names that they bring.

use serde_json::{Value, json};
use tollgate_decider::{Decider, Query, board::BoardPage};
use tollgate_payout::view::{Board, Topic};
use tollgate_progression::view::Topic as SkillTopic;

use crate::{
    allocator::peak_of,
    scenario::{Scenario, Weight},
};

const PLAYERS: usize = 8;

fn dig(scenario: &mut Scenario, player: usize, x: usize, extra: Value) {
    let data =
        json!({ "action": "mine.stone", "pos": { "x": x, "z": player * 16 }, "zone": "normal" });
    let data = tollgate_testkit::merged(data, extra);
    scenario.send(player, "action.performed", data);
}

fn hire(scenario: &mut Scenario, player: usize) {
    scenario.send(player, "player.joined", json!({}));
    let choice = json!({ "profession": "miner" });
    scenario.send(player, "profession.selected", choice);
}

/// What each player costs after ten minutes of mining, and whatever follows.
fn each_miner(then: impl FnOnce(&mut Scenario)) -> Weight {
    let mut scenario = Scenario::new();
    (0..PLAYERS).for_each(|player| hire(&mut scenario, player));
    for x in 0..300 {
        scenario.now = scenario.now.plus_s(2);
        (0..PLAYERS).for_each(|player| dig(&mut scenario, player, x, json!({})));
    }
    then(&mut scenario);
    let empty = Scenario::new().weigh();
    scenario.weigh().each_over(&empty, PLAYERS)
}

fn leave(scenario: &mut Scenario) {
    (0..PLAYERS).for_each(|player| scenario.send(player, "player.left", json!({})));
}

#[test]
fn leaving_packs_a_players_windows_though_the_clock_stands_still() {
    let playing = each_miner(|_| {});
    let left = each_miner(leave);
    assert!(playing.payout - left.payout > 7000, "{playing:?} {left:?}");
    assert!(left.progression < playing.progression / 2, "{left:?}");
}

#[test]
fn a_player_who_has_stopped_costs_only_what_they_own() {
    let gone = each_miner(|scenario| scenario.hours(48));
    assert!(gone.total() < 1600, "{gone:?}");
}

#[test]
fn a_closed_world_keeps_only_what_its_players_own() {
    let closed = each_miner(|scenario| scenario.world("world.closed", json!({})));
    assert!(closed.total() < 1100, "{closed:?}");
}

/// What each new name costs, where `name` uses it once.
fn each_name(name: impl Fn(&mut Scenario, String)) -> Weight {
    let after = |names: usize| {
        let mut scenario = Scenario::new();
        hire(&mut scenario, 0);
        for number in 0..names {
            scenario.now = scenario.now.plus_s(1);
            name(&mut scenario, format!("instance-{number:032}"));
        }
        scenario.hours(48);
        scenario.weigh()
    };
    after(1100).each_over(&after(100), 1000)
}

#[test]
fn a_servers_name_costs_nothing() {
    let each = each_name(|scenario, server| {
        scenario.submit(json!({ "type": "player.joined", "player": "p0", "server": server }));
    });
    assert_eq!(each.total(), 0);
}

#[test]
fn the_reason_for_a_grant_or_a_spend_costs_nothing() {
    let each = each_name(|scenario, reason| {
        let coins = json!({ "amount": 1, "reason": reason });
        scenario.send(0, "coins.granted", coins.clone());
        scenario.send(0, "coins.spent", coins);
    });
    assert_eq!(each.total(), 0);
}

#[test]
fn a_maps_name_costs_nothing_but_the_zones_that_were_drawn_on_it() {
    let named = each_name(|scenario, map| dig(scenario, 0, 0, json!({ "map": map })));
    let drawn = each_name(|scenario, map| dig(scenario, 0, 0, json!({ "map": map, "zone": null })));
    assert_eq!(named.total(), 0);
    assert!((1..50).contains(&drawn.total()), "{drawn:?}");
}

#[test]
fn a_leaderboard_read_takes_memory_for_its_page_and_not_for_the_board() {
    let mut scenario = Scenario::new();
    let enrich = |scenario: &mut Scenario, player| {
        let grant = json!({ "amount": player + 1, "reason": "test" });
        scenario.send(player, "coins.granted", grant);
        let grant = json!({ "amount": player % 50 + 1, "skill": "mining" });
        scenario.send(player, "xp.granted", grant);
    };
    let read = |scenario: &Scenario| {
        let world = || "w".parse().unwrap();
        let page = BoardPage {
            size: 3,
            page: 500,
            after: None,
            player: "p77".parse().ok(),
            with_sims: false,
        };
        let wealth = Query {
            world: world(),
            topic: Topic::Leaderboard(Board::Wealth(None), page.clone()),
        };
        let skill = Query {
            world: world(),
            topic: SkillTopic::Leaderboard("mining".parse().unwrap(), page),
        };
        let services = scenario.services();
        assert_eq!(services.economy.answer(&wealth).unwrap()["total"], 3000);
        assert_eq!(services.progression.answer(&skill).unwrap()["total"], 3000);
    };
    (0..3000).for_each(|player| enrich(&mut scenario, player));
    read(&scenario);
    enrich(&mut scenario, 1234);
    let peak = peak_of(|| read(&scenario));
    assert!(peak < 30_000, "{peak}");
}
