//! Many worlds with one rule book, and one world with many nights.

use serde_json::json;
use tollgate_engine::Services;

use crate::{allocator::peak_of, scenario::Scenario};

const WORLDS: usize = 63;

fn many_worlds() -> Scenario {
    let mut scenario = Scenario::new();
    for number in 0..WORLDS {
        scenario.submit(json!({ "type": "world.created", "world": format!("w{number}") }));
    }
    scenario
}

#[test]
fn worlds_share_their_book_in_memory() {
    let empty = Scenario::new().weigh();
    let each = many_worlds().weigh().each_over(&empty, WORLDS);
    assert!(each.total() < 5000, "{each:?}");
}

#[test]
fn worlds_share_their_book_in_a_snapshot() {
    let pack = |scenario: Scenario| postcard::to_stdvec(scenario.services()).unwrap();
    let packed = pack(many_worlds());
    let each = (packed.len() - pack(Scenario::new()).len()) / WORLDS;
    let peak = peak_of(|| postcard::from_bytes::<Services>(&packed).unwrap());
    assert!(each < 1000, "{each}");
    assert!(peak < 400_000, "{peak}");
}

#[test]
fn a_long_jump_takes_little_more_than_one_night_does() {
    let peak_for = |days: i64| {
        let mut scenario = Scenario::new();
        (0..1000).for_each(|player| scenario.send(player, "player.joined", json!({})));
        peak_of(|| scenario.hours(24 * days))
    };
    let night = peak_for(1);
    let month = peak_for(30);
    assert!(month < 4 * night, "{month} against {night}");
}
