//! Which events are stored, with the real time injected.

use serde_json::json;
use tollgate_engine::admission::Admission;
use tollgate_events::input::Record;
use tollgate_protocol::answer::Verdict;

use crate::gateway::{DAY, Gateway, action, after, candidate, creation};

impl Gateway {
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
        admission.admit(&mut batch, &candidate(fields), None);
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
    let fields = action("a", 0);
    let mut batch = gateway.admission.begin(None);
    let verdicts = [(); 2].map(|()| {
        gateway
            .admission
            .admit(&mut batch, &candidate(fields.clone()), None)
    });
    assert_eq!(verdicts, [Verdict::Accepted, Verdict::Duplicate]);
    assert_eq!(gateway.offer(fields), "accepted");
}
