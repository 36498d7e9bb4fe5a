//! Which events are stored, with the real time injected.

use serde_json::{Value, json};
use tollgate_engine::admission::{Admission, Candidate};
use tollgate_events::{Timestamp, input::Record, to_json};
use tollgate_protocol::answer::Verdict;
use tollgate_testkit::{START, event, merged};

const DAY: i64 = 86_400;

/// A gateway's memory, and the log that it has written.
struct Gateway {
    admission: Admission,
    log: Vec<String>,
    now: Timestamp,
}

fn after(seconds: i64) -> Timestamp {
    START.parse::<Timestamp>().unwrap().plus_s(seconds)
}

fn action(id: &str, at_s: i64) -> Value {
    json!({ "id": id, "type": "action.performed", "at": after(at_s), "player": "ash",
            "data": { "action": "mine.stone", "pos": { "x": 1, "z": 2 } } })
}

fn grant(id: &str, amount: Value) -> Value {
    json!({ "id": id, "type": "coins.granted", "player": "ash", "data": { "amount": amount, "reason": "quest" } })
}

fn creation(clock: &str) -> Value {
    json!({ "id": "create", "type": "world.created", "data": { "clock": clock } })
}

impl Gateway {
    fn to(clock: &str) -> Self {
        let mut gateway = Self {
            admission: Admission::default(),
            log: Vec::new(),
            now: after(0),
        };
        assert_eq!(gateway.offer(creation(clock)), "accepted");
        gateway
    }

    fn offer(&mut self, fields: Value) -> String {
        let candidate =
            Candidate::new(event(&merged(json!({ "world": "w", "at": START }), fields)));
        let mut batch = self.admission.begin(Some(self.now));
        self.admission.strike_wall_clocks(&mut batch, usize::MAX);
        let verdict = self.admission.admit(&mut batch, &candidate, None);
        self.log.extend(batch.records().iter().map(to_json));
        self.admission.absorb(batch);
        match verdict {
            Verdict::Accepted => "accepted".into(),
            Verdict::Duplicate => "duplicate".into(),
            Verdict::Rejected(rejection) => rejection.reason.to_string(),
        }
    }

    /// Time passes, the gateway restarts, and someone else's event makes it forget what is old.
    fn later(&mut self, seconds: i64) -> &mut Self {
        self.now = self.now.plus_s(seconds);
        self.admission = Admission::default();
        self.log
            .iter()
            .for_each(|line| self.admission.evolve(&Record::parse(line).unwrap()));
        let id = format!("tick-{}", self.log.len());
        assert_eq!(
            self.offer(json!({ "id": id, "type": "player.active", "player": id })),
            "accepted"
        );
        self
    }

    fn struck(&self, type_name: &str) -> Vec<String> {
        let events = self
            .log
            .iter()
            .map(|line| Record::parse(line).unwrap().event);
        events
            .filter(|event| event.body.type_name() == type_name)
            .map(|event| event.at.to_string())
            .collect()
    }
}

#[test]
fn the_same_content_is_a_duplicate_however_it_is_spelt_and_other_content_is_refused() {
    let mut gateway = Gateway::to("manual");
    assert_eq!(gateway.offer(grant("7", json!(64))), "accepted");
    let respelt = merged(
        grant("7", json!("64.0")),
        json!({ "id": 7, "at": after(99) }),
    );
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
fn an_event_sent_again_after_its_id_is_forgotten_never_gets_in() {
    let mut gateway = Gateway::to("manual");
    for fields in [action("a", 1), action("b", 2), grant("g", json!(1))] {
        gateway.offer(fields);
    }
    assert_eq!(gateway.later(599).offer(action("a", 1)), "duplicate");
    gateway.later(1);
    assert_eq!(
        gateway.offer(action("b", 100)),
        "duplicate",
        "the newest forgotten is still known, whatever its time"
    );
    assert_eq!(
        [
            action("a", 1),
            action("b", 2),
            action("c", 2),
            action("d", 3)
        ]
        .map(|fields| gateway.offer(fields)),
        ["too_late", "duplicate", "too_late", "accepted"]
    );
    assert_eq!(
        gateway.later(400 * DAY).offer(grant("g", json!(1))),
        "duplicate"
    );
    assert_eq!(gateway.offer(creation("manual")), "duplicate");
    assert_eq!(
        gateway.offer(merged(creation("wall"), json!({ "id": "again" }))),
        "world_exists"
    );
}

#[test]
fn another_servers_backlog_of_hours_is_not_late() {
    let mut gateway = Gateway::to("manual");
    let from = |server, fields| merged(fields, json!({ "server": server }));
    gateway.offer(from("a", action("a1", 20_000)));
    gateway.later(20_000);
    assert_eq!(gateway.offer(from("b", action("b1", 5))), "accepted");
    assert_eq!(
        gateway.later(700).offer(from("b", action("b2", 6))),
        "accepted"
    );
    assert_eq!(gateway.offer(from("a", action("a1", 20_000))), "duplicate");
}

#[test]
fn the_future_is_five_minutes_off_on_a_wall_clock_and_31_or_366_days_on_a_manual_one() {
    let advance = |id: &str, at_s| json!({ "id": id, "type": "clock.advanced", "at": after(at_s) });
    let mut wall = Gateway::to("wall");
    assert_eq!(
        [action("a", 301), action("a", 300), advance("c", 0)].map(|fields| wall.offer(fields)),
        ["in_the_future", "accepted", "not_manual_clock"]
    );
    for (fields, verdict) in [
        (action("a", 31 * DAY + 1), "in_the_future"),
        (action("a", 31 * DAY), "accepted"),
        (advance("c", 366 * DAY + 1), "in_the_future"),
        (advance("c", 366 * DAY), "accepted"),
    ] {
        assert_eq!(Gateway::to("manual").offer(fields), verdict);
    }
}

#[test]
fn a_wall_clock_catches_up_after_days_down_and_strikes_nothing_twice_when_the_host_steps_back() {
    let mut gateway = Gateway::to("wall");
    let midnights = ["2026-01-06T00:00:00Z", "2026-01-07T00:00:00Z"];
    assert_eq!(gateway.later(2 * DAY).struck("day.began"), midnights);
    assert_eq!(
        gateway.later(-DAY).later(DAY).struck("day.began"),
        midnights
    );
    assert_eq!(gateway.struck("hour.struck").len(), 48);
}

#[test]
fn a_wall_clock_that_is_behind_strikes_up_to_each_event_before_it_is_logged() {
    let admission = Admission::default();
    let mut batch = admission.begin(Some(after(3 * DAY)));
    for fields in [creation("wall"), action("a", DAY), action("b", 3 * DAY)] {
        admission.admit(
            &mut batch,
            &Candidate::new(event(&merged(json!({ "world": "w", "at": START }), fields))),
            None,
        );
    }
    let types = batch
        .records()
        .iter()
        .map(|record| record.event.body.type_name());
    let day = "day.began";
    let action = "action.performed";
    assert_eq!(
        types
            .filter(|name| [day, action].contains(name))
            .collect::<Vec<_>>(),
        [day, action, day, day, action]
    );
}

#[test]
fn a_batch_that_is_dropped_leaves_no_trace() {
    let mut gateway = Gateway::to("manual");
    let fields = merged(action("a", 0), json!({ "world": "w" }));
    let mut batch = gateway.admission.begin(None);
    let verdicts = [(); 2].map(|()| {
        gateway
            .admission
            .admit(&mut batch, &Candidate::new(event(&fields)), None)
    });
    assert_eq!(verdicts, [Verdict::Accepted, Verdict::Duplicate]);
    assert_eq!(gateway.offer(fields), "accepted");
}
