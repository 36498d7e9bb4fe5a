//! Imports that come in parts, and imported debts.

use serde_json::{Value, json};
use tollgate_engine::{
    admission::{Admission, Candidate},
    book::Book,
    import::NOTHING_NEW,
};
use tollgate_events::{input::Record, to_json};
use tollgate_protocol::answer::Verdict;
use tollgate_testkit::{START, TimedWorld, event, merged};

fn import(world: &mut TimedWorld, data: Value) -> Result<Vec<Value>, String> {
    world.send("10:00", Some("ash"), "player.imported", data)
}

#[test]
fn each_part_comes_once_however_the_parts_are_split() {
    let pieces = [
        json!({ "balance": "12.5" }),
        json!({ "balances": { "gem": -3 } }),
        json!({ "professions": ["miner"], "masteries": { "miner": "prospector" } }),
        json!({ "xp": { "miner": 900, "chef": 3 } }),
        json!({ "skills": { "mining": 2200 } }),
    ];
    let some = |mask: usize| {
        let chosen = (0..pieces.len()).filter(|index| mask >> index & 1 == 1);
        chosen.fold(json!({}), |data, index| merged(data, pieces[index].clone()))
    };
    let state_after = |masks: &[usize]| {
        let mut world = TimedWorld::with("[currencies.gem]");
        for mask in masks {
            if let Err(said) = import(&mut world, some(*mask)) {
                assert_eq!(said, format!("already_imported: {NOTHING_NEW}"));
            }
        }
        world.state("ash")
    };
    let whole = state_after(&[31]);
    assert_eq!(whole["professions"]["miner"]["xp"], "900");
    for first in 0..32 {
        assert_eq!(state_after(&[first, 31 - first]), whole, "{first}");
        assert_eq!(
            state_after(&[first, first * 7 % 32, 31, first]),
            whole,
            "{first}"
        );
    }
}

#[test]
fn a_part_with_another_value_is_named_and_a_zero_is_no_part() {
    let mut world = TimedWorld::with("");
    import(&mut world, json!({ "balance": 0, "xp": { "miner": 5 } })).unwrap();
    let said = import(&mut world, json!({ "balance": 7, "xp": { "miner": 6 } })).unwrap_err();
    assert!(
        said.starts_with("already_imported: `xp.miner` has been"),
        "{said}"
    );
    import(&mut world, json!({ "balance": 7 })).unwrap();
    import(&mut world, json!({ "balance": 7, "name": "Ash" })).unwrap();
    import(&mut world, json!({ "name": "Ash" })).unwrap_err();
    assert_eq!(world.state("ash")["balance"], "7");
}

#[test]
fn professions_must_fit_the_slots_of_all_the_imports_together() {
    let mut world = TimedWorld::with("");
    import(&mut world, json!({ "professions": ["miner", "chef"] })).unwrap();
    let third = json!({ "professions": ["chef", "farmer"] });
    let said = import(&mut world, third.clone()).unwrap_err();
    assert!(said.contains("3 do not fit in 2 slots"), "{said}");
    import(&mut world, json!({ "slots_bought": 1 })).unwrap();
    import(&mut world, third).unwrap();
    assert_eq!(world.state("ash")["slots"][2]["profession"], "farmer");
}

#[test]
fn what_the_release_imported_counts_and_a_retry_is_a_duplicate_after_a_restart() {
    let sent = |id: &str, type_name: &str, data: Value| json!({ "id": id, "world": "w", "type": type_name, "at": START, "player": "ash", "data": data });
    let book: Value = serde_json::from_str(Book::default().into_recorded().get()).unwrap();
    let created = merged(
        sent("c", "world.created", json!({})),
        json!({ "player": null, "book": book }),
    );
    let mut admission = Admission::default();
    for line in [
        created,
        sent("old", "player.imported", json!({ "balance": "5" })),
    ] {
        let line = merged(line, json!({ "received_at": START }));
        admission.evolve(&Record::parse(&line.to_string()).unwrap());
    }
    let candidate = |id, data| Candidate::new(event(&sent(id, "player.imported", data)));
    let again = candidate("again", json!({ "balance": 5, "name": "Erased since" }));
    let more = candidate("more", json!({ "balance": 5, "xp": { "miner": 1 } }));
    let mut batch = admission.begin(None);
    assert!(matches!(
        admission.admit(&mut batch, &again, None),
        Verdict::Rejected(_)
    ));
    assert_eq!(admission.admit(&mut batch, &more, None), Verdict::Accepted);
    let stored = to_json(&batch.records()[0]);
    assert!(stored.contains(r#""passed_over":["balance"]"#), "{stored}");

    admission.evolve(&Record::parse(&stored).unwrap());
    let mut batch = admission.begin(None);
    assert_eq!(admission.admit(&mut batch, &more, None), Verdict::Duplicate);
}

#[test]
fn a_balance_below_zero_is_a_debt_that_the_wallet_and_later_income_repay() {
    let mut world = TimedWorld::with("[currencies.gem]");
    let grant = |world: &mut TimedWorld, amount: u32, currency: &str| {
        let coins = json!({ "amount": amount, "reason": "gift", "currency": currency });
        world.play("ash", "coins.granted", coins);
        let state = world.state("ash");
        json!([state["balance"], state["debt"], state["balances"]["gem"]])
    };
    grant(&mut world, 30, "coin");
    import(
        &mut world,
        json!({ "balance": -100, "balances": { "gem": "-2.5" } }),
    )
    .unwrap();
    assert_eq!(grant(&mut world, 4, "gem"), json!(["0", "70", "1.5"]));
    assert_eq!(grant(&mut world, 75, "coin"), json!(["5", "0", "1.5"]));
}
