//! Many worlds with one rule book.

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
    println!("in snapshots: {each}, to load: {peak}");
    assert!(each < 1000, "{each}");
    assert!(peak < 400_000, "{peak}");
}
