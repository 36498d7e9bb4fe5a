//! What the gateway holds while it answers a request.

use serde_json::{Value, json};
use tollgate_engine::{
    Services,
    admission::{Admission, Candidate},
    reversal::plan::Planner,
};
use tollgate_protocol::key::Key;
use tollgate_testkit::{START, event, merged};

use crate::allocator::bytes_in;

#[test]
fn a_meta_of_many_values_takes_no_more_than_its_text() {
    let sent = json!({
        "id": "e", "world": "w", "type": "player.active", "player": "p", "at": START,
        "meta": { "slots": vec![0; 7000] },
    });
    let held = bytes_in(event(&sent));
    assert!(held <= sent.to_string().len() as isize, "{held}");
}

#[test]
fn the_worlds_that_a_key_creates_share_its_rules() {
    let tiers = Value::from_iter((0..1000).map(|number| (format!("tier_{number}"), 1)));
    let key = json!({ "key": "k", "role": "game", "create_prefix": "w", "create_rules": { "tiers": tiers } });
    let key: Key = serde_json::from_value(key).unwrap();
    let mut created =
        event(&json!({ "id": "e", "world": "w1", "type": "world.created", "at": START }));
    key.permit(&mut created).unwrap();
    assert_eq!(json!(created)["data"]["rules"]["tiers"], tiers);
    let held = bytes_in(created);
    assert!(held < 1000, "{held}");
}

#[test]
fn a_plan_for_one_player_keeps_nothing_of_the_others_fines() {
    let held_among = |players: usize| {
        let mut sent = vec![json!({ "type": "world.created" })];
        for player in 0..players {
            sent.push(json!({ "type": "player.joined", "player": player }));
            let coins = json!({ "amount": 100, "reason": "test" });
            sent.push(json!({ "type": "coins.granted", "player": player, "data": coins }));
        }
        sent.push(json!({ "type": "clock.advanced", "at": "2026-01-10T12:00:00Z" }));
        let admission = Admission::default();
        let mut batch = admission.begin(None);
        for (id, fields) in sent.into_iter().enumerate() {
            let sent = merged(json!({ "id": id, "world": "w", "at": START }), fields);
            admission.admit(&mut batch, &Candidate::new(event(&sent)), None);
        }
        let mut services = Services::default();
        let mut planner = Planner::new(serde_json::from_value(json!({ "player": "0" })).unwrap());
        for (position, input) in (1..).zip(batch.records()) {
            let caused = Vec::from_iter(services.take(input).unwrap());
            planner.take(position, input, &caused);
        }
        bytes_in(planner)
    };
    assert!(held_among(300) < 2 * held_among(1));
}
