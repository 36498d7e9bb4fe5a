//! Events that wait for their turn. The gateway's budget counts their bytes as sent.

use serde_json::{Value, json};
use tollgate_protocol::key::Key;
use tollgate_testkit::{START, event};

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
