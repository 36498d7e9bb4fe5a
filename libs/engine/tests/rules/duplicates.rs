//! An event that was stored is a duplicate for good, and one that was not is never late.

use std::collections::BTreeMap;

use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};
use serde_json::{Value, json};
use tollgate_events::input::Record;
use tollgate_testkit::merged;

use crate::gateway::{DAY, Gateway, action, after, candidate, creation, grant};

fn at(at_s: i64, fields: Value) -> Value {
    merged(fields, json!({ "at": after(at_s) }))
}

#[test]
fn the_same_content_is_a_duplicate_however_it_is_spelt_and_other_content_is_refused() {
    let mut gateway = Gateway::to("manual");
    assert_eq!(gateway.offer(grant("7", json!(64))), "accepted");
    let respelt = merged(at(99, grant("7", json!("64.0"))), json!({ "id": 7 }));
    assert_eq!(gateway.later(29 * DAY).offer(respelt), "duplicate");
    assert_eq!(gateway.offer(grant("7", json!(65))), "id_reused");
}

#[test]
fn an_id_belongs_to_its_world_and_a_rejection_leaves_it_free() {
    let mut gateway = Gateway::to("manual");
    let elsewhere = |fields| merged(fields, json!({ "world": "v" }));
    assert_eq!(gateway.offer(action("a", 0)), "accepted");
    assert_eq!(gateway.offer(elsewhere(action("a", 0))), "unknown_world");
    assert_eq!(gateway.offer(elsewhere(creation("manual"))), "accepted");
    assert_eq!(gateway.offer(elsewhere(action("a", 0))), "accepted");
}

#[test]
fn an_order_is_paid_once_however_late_it_comes_again_and_whatever_its_time() {
    let mut gateway = Gateway::to("manual");
    gateway.offer(grant("order", json!(500)));
    gateway.offer(at(DAY, grant("next", json!(1))));
    for days in [31, 4000] {
        let again = at(31 * DAY, grant("order", json!(500)));
        assert_eq!(
            gateway.later(days * DAY).locate(again),
            ("duplicate".into(), Some(2))
        );
    }
    assert!(gateway.pages_read > 0);
    assert_eq!(gateway.offer(action("order", 0)), "id_reused");
    assert_eq!(gateway.offer(grant("new and early", json!(1))), "accepted");
    assert_eq!(gateway.offer(creation("manual")), "duplicate");
    let another = merged(creation("wall"), json!({ "id": "again" }));
    assert_eq!(gateway.offer(another), "world_exists");
}

#[test]
fn an_actions_retry_may_change_its_time_for_ten_minutes_and_must_keep_it_after_that() {
    let mut gateway = Gateway::to("manual");
    gateway.offer(action("a", 1));
    gateway.offer(action("b", 2));
    assert_eq!(gateway.later(599).offer(action("a", 600)), "duplicate");
    gateway.later(1);
    let from_elsewhere = merged(action("a", 1), json!({ "server": "other" }));
    assert_eq!(
        [action("a", 1), action("b", 2), from_elsewhere].map(|fields| gateway.offer(fields)),
        ["duplicate", "duplicate", "id_reused"]
    );
}

#[test]
fn a_game_whose_clock_stands_still_goes_on_being_heard() {
    let mut gateway = Gateway::to("manual");
    for id in ["a", "b", "c"] {
        assert_eq!(gateway.later(660).offer(action(id, 0)), "accepted");
    }
    assert_eq!(gateway.later(660).offer(action("a", 0)), "duplicate");
}

#[test]
fn a_backlog_from_a_server_with_no_name_is_accepted_once() {
    let mut gateway = Gateway::to("wall");
    gateway.later(60).offer(action("on the other server", 60));
    for verdict in ["accepted", "duplicate"] {
        gateway.later(660);
        for at_s in 0..60 {
            assert_eq!(
                gateway.offer(action(&format!("cut off {at_s}"), at_s)),
                verdict
            );
        }
    }
}

#[test]
fn a_stamp_that_runs_ahead_and_a_busy_neighbour_cost_no_action() {
    let mut gateway = Gateway::to("wall");
    let elsewhere = |fields| merged(fields, json!({ "world": "v" }));
    gateway.offer(action("ahead", 240));
    gateway.offer(elsewhere(creation("manual")));
    for n in 0..100 {
        assert_eq!(
            gateway.offer(elsewhere(action(&n.to_string(), n))),
            "accepted"
        );
    }
    assert_eq!(gateway.offer(action("now", 0)), "accepted");
    assert_eq!(gateway.offer(action("ahead", 240)), "duplicate");
}

#[test]
fn ordinary_play_reads_no_page_and_what_is_old_costs_next_to_no_memory() {
    const COUNT: usize = 8192;
    let mut gateway = Gateway::keeping(16 * 1024, "manual");
    let mut bytes_each = |make: fn(&str, i64) -> Value| {
        let sizes = [(); 2].map(|()| {
            for _ in 0..COUNT {
                let n = gateway.log.len();
                assert_eq!(gateway.offer(make(&n.to_string(), n as i64)), "accepted");
            }
            gateway.later(600).snapshot().len()
        });
        (sizes[1] - sizes[0]) * 10 / COUNT
    };
    assert_eq!(bytes_each(action), 0);
    let tenths = bytes_each(|id, _| grant(id, json!(1)));
    // A snapshot packs a filter less tightly than memory does. The exact size has a test of its own.
    assert!((30..=45).contains(&tenths), "{tenths}");
    assert_eq!(gateway.pages_read, 0);
}

#[test]
fn where_history_holds_an_id_twice_both_stand_and_it_means_the_later() {
    let mut gateway = Gateway::to("manual");
    gateway.offer(grant("order", json!(500)));
    gateway.offer(grant("other", json!(600)));
    let twice = gateway.log[2].replace("other", "order");
    assert_eq!(Record::parse(&twice).unwrap().event.id.as_str(), "order");
    gateway.log[2] = twice;
    for seconds in [0, 600] {
        gateway.later(seconds);
        assert_eq!(
            [500, 600, 700].map(|amount| gateway.offer(grant("order", json!(amount)))),
            ["duplicate", "duplicate", "id_reused"]
        );
        assert_eq!(gateway.find("order"), Some(3));
    }
}

#[test]
fn an_exports_marker_lets_in_the_one_event_that_it_is_for() {
    let mut gateway = Gateway::to("manual");
    let first = grant("order", json!(500));
    let second = at(31 * DAY, first.clone());
    let id = candidate(second.clone()).event().freeing_id();
    let marker = json!({ "id": id, "type": "id.freed", "data": { "id": "order" } });
    let file = [first, marker, second];
    let mut send = |count| {
        Vec::from_iter(
            file[..count]
                .iter()
                .map(|fields| gateway.offer(fields.clone())),
        )
    };
    assert_eq!(send(2), ["accepted", "accepted"]);
    assert_eq!(send(3), ["duplicate", "duplicate", "accepted"]);
    assert_eq!(send(3), ["duplicate"; 3]);
}

#[derive(Debug, Clone)]
enum Step {
    /// The number gives the event's id, its kind and its player.
    Send(u8),
    Find(u8),
    Wait(i64),
    Snapshot,
    LosePages,
    /// Each slice gets the pages of the next.
    MixPagesUp,
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        30 => (0..150_u8).prop_map(Step::Send),
        5 => (0..150_u8).prop_map(Step::Find),
        2 => (0..900_i64).prop_map(Step::Wait),
        1 => Just(Step::Snapshot),
        1 => Just(Step::LosePages),
        1 => Just(Step::MixPagesUp),
    ]
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn each_event_is_stored_once_whatever_becomes_of_the_index(
        recent_ids in 1..100_usize,
        times in prop::collection::vec(0..40_i64, 150),
        steps in prop::collection::vec(step(), 300),
    ) {
        let mut gateway = Gateway::keeping(recent_ids, "manual");
        let mut stored = BTreeMap::new();
        for (count, step) in (0..).zip(steps) {
            match step {
                Step::Send(n) => {
                    let fields = match n % 3 {
                        0 => at(count, grant(&n.to_string(), json!(1))),
                        _ => action(&n.to_string(), times[usize::from(n)]),
                    };
                    let verdict = if stored.contains_key(&n) { "duplicate" } else { "accepted" };
                    let position = *stored.entry(n).or_insert(gateway.log.len() as u64 + 1);
                    let fields = merged(fields, json!({ "player": n % 4 }));
                    prop_assert_eq!(gateway.locate(fields), (verdict.into(), Some(position)));
                }
                Step::Find(n) => prop_assert_eq!(gateway.find(&n.to_string()), stored.get(&n).copied()),
                Step::Wait(seconds) => drop(gateway.later(seconds)),
                Step::Snapshot => gateway.restart_from_a_snapshot(),
                Step::LosePages => gateway.pages.clear(),
                Step::MixPagesUp => {
                    let next = gateway.pages.values().skip(1).cloned();
                    gateway.pages = gateway.pages.keys().copied().zip(next).collect();
                }
            }
        }
    }
}
