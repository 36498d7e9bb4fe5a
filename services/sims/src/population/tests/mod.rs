mod catalogues;
mod complete;
mod towns;

use std::sync::LazyLock;

use serde_json::json;
use tollgate_engine::book::{OverlayFile, TEMPLATES};
use tollgate_events::input::Event;

use super::*;
use crate::json_lines::json_lines;

struct Played {
    events: Vec<Event>,
    report: Report,
}

fn plan(players: u32, seed: &'static str, rules: Option<serde_json::Value>) -> Plan {
    let rules = rules.map(|rules| rules.as_object().unwrap().clone());
    Plan {
        world: Id::literal("w"),
        seed: Id::literal(seed),
        players,
        lineups: 0,
        start: Plan::DEFAULT_START,
        rules,
        rule_change: None,
    }
}

fn toml(text: &str) -> Option<serde_json::Value> {
    let file = OverlayFile::parse("a test's book", text).unwrap();
    Some(file.overlay().clone().into())
}

fn template(name: &str) -> Option<serde_json::Value> {
    toml(TEMPLATES.iter().find(|(known, _)| *known == name)?.1)
}

/// Plays on to the end of day `days`, and gives the events.
fn play_to(simulation: &mut Simulation, days: Seconds) -> Vec<Event> {
    let until = Plan::DEFAULT_START.plus_s(days * DAY_S);
    let batches = std::iter::from_fn(|| {
        Some(simulation.play(until).unwrap()).filter(|events| !events.is_empty())
    });
    batches.flatten().collect()
}

/// The actors that are left out never act.
fn keep_only(simulation: &mut Simulation, is_kept: impl Fn(&Actor) -> bool) {
    let Population {
        due_queue, actors, ..
    } = &mut simulation.population;
    due_queue
        .retain(|(_, place)| matches!(actors[*place], Actor::Clock(_)) || is_kept(&actors[*place]));
}

fn play(plan: &Plan, days: Seconds) -> Played {
    let mut simulation = Simulation::new(plan).unwrap();
    Played {
        events: play_to(&mut simulation, days),
        report: simulation.report().clone(),
    }
}

static SIXTY: LazyLock<Played> = LazyLock::new(|| play(&plan(60, "1", None), 2));

fn count(report: &Report, type_name: &str) -> u64 {
    report.results.get(type_name).copied().unwrap_or(0)
}

#[test]
fn sixty_players_in_two_days_reach_every_part_of_the_economy() {
    let report = &SIXTY.report;
    let professions = Knowledge::new(None).unwrap().payout.professions;
    assert_eq!(professions.len(), 21);
    professions
        .keys()
        .for_each(|id| assert!(report.lines[id].paid_actions > 0, "{id}"));
    for type_name in [
        "payslip.issued",
        "level.reached",
        "player.passed_out",
        "player.slept",
        "item.purchased",
    ] {
        assert!(count(report, type_name) > 0, "{type_name}");
    }
    assert_eq!(
        (
            count(report, "night.tallied"),
            report.lines.values().map(|line| line.sims).sum()
        ),
        (4, 60)
    );
    for sink in [
        "spend:shots",
        "spend:repairs",
        "spend:food",
        "fine:passed_out",
        "charters",
    ] {
        assert!(report.sinks[sink] > Amount::ZERO, "{sink}");
    }
}

#[test]
fn sims_ask_only_for_what_they_can_have_and_stop_when_they_are_tired() {
    assert_eq!(
        [
            count(&SIXTY.report, "request.refused"),
            count(&SIXTY.report, "effort.refused")
        ],
        [0, 0]
    );
    let costly = json!({ "progression": {
        "presets": { "valley": { "energy": { "max": 20 }, "foods": { "cheese": { "energy": 0 } } } }
    },
                         "tiers": { "trivial": 0, "common": 0, "uncommon": 0, "rare": 0, "epic": 0 } });
    let poor = play(&plan(12, "1", Some(costly)), 1).report;
    assert_eq!(
        [
            count(&poor, "request.refused"),
            count(&poor, "effort.refused")
        ],
        [0, 0]
    );
    assert!(!poor.sinks.contains_key("spend:shots") && !poor.faucets.contains_key("labour"));
    let minutes =
        |report: &Report| report.lines["fisher"].seconds / report.lines["fisher"].sims / 60;
    assert!(minutes(&poor) < 3 && minutes(&SIXTY.report) > 8);
}

#[test]
fn each_cheat_earns_less_an_hour_than_an_honest_player() {
    let lines = &SIXTY.report.lines;
    let hourly = |name: &str| lines[name].hourly(lines[name].coins);
    let honest = "miner";
    for cheat in ["cheat_afk_farm", "cheat_macro", "cheat_placer"] {
        assert!(
            hourly(cheat) > 0 && 4 * hourly(cheat) < hourly(honest),
            "{cheat}: {}",
            hourly(cheat)
        );
    }
    assert!(hourly("cheat_breaker") == 0 && lines["cheat_breaker"].skipped_actions > 1000);
}

#[test]
fn the_gate_stops_no_honest_hunter() {
    let hunters = &SIXTY.report.lines["field_hunter"];
    assert!(
        hunters.paid_actions > 500 && hunters.skipped_actions == 0,
        "{hunters:?}"
    );
}

#[test]
fn farmers_keep_good_and_bad_bedtimes() {
    let bedtimes = SIXTY
        .events
        .iter()
        .filter(|event| matches!(event.body, Input::BedEntered(_)));
    let farmers = bedtimes.filter(|event| {
        event
            .player
            .as_ref()
            .is_some_and(|id| id.starts_with("farmer"))
    });
    let hours: BTreeSet<_> = farmers
        .map(|event| seconds(event.at) % DAY_S / HOUR_S)
        .collect();
    assert!(
        hours.contains(&1) && hours.contains(&2) && hours.last() >= Some(&17),
        "{hours:?}"
    );
}

#[test]
fn every_sim_joins_as_a_sim_and_events_come_in_order_of_time() {
    let mut joined = BTreeSet::new();
    for event in &SIXTY.events {
        match (&event.body, &event.player) {
            (Input::PlayerJoined(player), Some(id)) => {
                assert!(player.sim == Some(true) && (joined.insert(id) == player.name.is_some()))
            }
            (_, player) => assert!(player.as_ref().is_none_or(|id| joined.contains(id))),
        }
    }
    assert!(joined.len() == 60 && SIXTY.events.is_sorted_by_key(|event| event.at));
}

#[test]
fn the_same_seed_gives_the_same_bytes() {
    let bytes = |seed| json_lines(&play(&plan(10, seed, None), 1).events[1..]);
    assert!(bytes("a") == bytes("a") && bytes("a") != bytes("b"));
}

#[test]
fn other_presets_and_books_can_be_played() {
    for rules in [
        json!({ "progression": { "preset": "realm" } }),
        json!({
            "progression": { "preset": "off" },
            "payout": { "companies": { "enabled": false } },
            "remove": ["shop"],
        }),
    ] {
        let report = play(&plan(10, "1", Some(rules)), 1).report;
        assert!(count(&report, "payout.issued") > 300 && count(&report, "request.refused") == 0);
    }
}

#[test]
fn rousing_brings_play_at_once_at_any_hour() {
    for hour in 0..24 {
        let start = Plan::DEFAULT_START.plus_s(hour * HOUR_S);
        let mut simulation = Simulation::new(&Plan {
            start,
            ..plan(1, "1", None)
        })
        .unwrap();
        simulation.population.start_sessions(seconds(start));
        let events = simulation.play(start.plus_s(5)).unwrap();
        assert!(
            events
                .iter()
                .any(|event| matches!(event.body, Input::ActionPerformed(_))),
            "{hour}"
        );
    }
}

#[test]
fn a_lineup_plays_beside_a_population_and_changes_nothing_that_it_does() {
    let alone = play(&plan(10, "1", None), 1);
    let with_lineup = Plan {
        lineups: 1,
        ..plan(10, "1", None)
    };
    let beside = play(&with_lineup, 1);
    let own = Vec::from_iter(alone.events.iter().filter_map(|event| event.player.clone()));
    let own = BTreeSet::from_iter(own);
    let deeds = |played: &Played| {
        let events = played.events.iter();
        let events = events.filter(|event| event.player.iter().any(|id| own.contains(id)));
        let actions = events.filter(|event| matches!(event.body, Input::ActionPerformed(_)));
        Vec::from_iter(actions.map(|event| (event.at, event.player.clone(), event.body.clone())))
    };
    assert!(deeds(&alone).len() > 100 && deeds(&alone) == deeds(&beside));
    // They are the cheats that the gate does not stop.
    for kind in ["cheat_marathon", "cheat_metronome", "cheat_route"] {
        let line = &beside.report.lines[kind];
        assert!(line.paid_actions > 20 * line.skipped_actions, "{kind}");
    }
    assert_eq!(beside.report.refusals, alone.report.refusals);
}
