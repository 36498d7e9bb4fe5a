//! Exports of the worlds that version 0.1 recorded.

use serde_json::{Value, json};

use super::released::{restored, start_and_catch_up};
use crate::harness::eval;

#[test]
fn every_recorded_world_exports_with_its_editions_and_evaluates_to_what_was_recorded() {
    let mut stack = restored();
    start_and_catch_up(&mut stack);
    let placed = json!({ "id": "placed-later", "world": "valley", "type": "action.performed", "at": "2026-01-06T10:00:00Z",
                         "player": "ash", "data": { "action": "mine.iron_ore", "pos": { "x": 9, "z": 9 }, "placed": true } });
    stack.publish(&placed.to_string());

    let worlds =
        stack.sql_json("SELECT json_build_array(world, clock, closed_at IS NULL) FROM worlds");
    assert_eq!(worlds.len(), 12);
    for row in worlds {
        let world = row[0].as_str().unwrap();
        let export = stack.run(&["export", "inputs", "--world", world]).ok();
        let created: Value = serde_json::from_str(export.lines().next().unwrap()).unwrap();
        assert_eq!(created["data"]["edition"], 1, "{world}");
        assert!(
            created["data"]["rules"]["payout"]["afk"].is_object(),
            "{world} has its book whole"
        );
        assert_eq!(
            export.matches(r#""type":"edition.began""#).count(),
            usize::from(row[2] == true),
            "{world}"
        );

        // The export's books are whole, and its markers and a `wall` world's advances are its own, so those are other events.
        let as_sent = export.lines().filter(|line| {
            let event: Value = serde_json::from_str(line).unwrap();
            event["data"]["rules"].is_null()
                && event["type"] != "follow_ups.supplied"
                && (row[1] == "manual" || event["type"] != "clock.advanced")
        });
        let again = Vec::from_iter(as_sent.map(|line| format!("{line}\n")));
        let reply = stack.publish(&again.concat());
        assert_eq!(reply["duplicate"], again.len(), "{world}: {reply}");

        // A `wall` world's strikes get other ids as a `manual` world's, so events are told apart without theirs.
        let told = |event: &Value| {
            json!([
                event["type"],
                event["player"],
                event["data"]["reason"],
                event["data"]["net"]
            ])
            .to_string()
        };
        let is_compared = |event: &&Value| {
            [
                "payout.issued",
                "payout.skipped",
                "request.refused",
                "level.reached",
            ]
            .iter()
            .any(|name| event["type"] == *name)
        };
        let quoted = world.replace('\'', "''");
        let recorded = stack.sql_json(&format!(
            "SELECT json_build_object('type', type, 'player', player, 'data', data)
             FROM all_events WHERE world = '{quoted}'"
        ));
        let [evaluated, recorded] = [eval(&export, &[]), recorded].map(|events| {
            let mut events = Vec::from_iter(events.iter().filter(is_compared).map(told));
            events.sort();
            events
        });
        assert_eq!(evaluated, recorded, "{world}");
    }

    // Edition 1's placed blocks still teach in the export, and the one after the marker does not.
    let export = stack.run(&["export", "inputs", "--world", "valley"]).ok();
    let states = eval(&export, &["--state"]);
    let ash = states
        .iter()
        .find(|state| state["player"] == "ash")
        .unwrap();
    assert_eq!(
        ash["skills"],
        stack.get("/v1/worlds/valley/players/ash")["skills"]
    );
    assert_eq!(ash["skills"]["mining"]["xp"], "504");
}
