//! What admission keeps of each world, and what it knows of its size.

use serde_json::json;
use tollgate_engine::{
    admission::{Admission, Reach},
    book::Book,
};
use tollgate_events::{diagnose::nearest, input::Record};

use crate::gateway::{DAY, Gateway, after, candidate, creation};

#[test]
fn worlds_share_one_copy_of_a_book_and_a_closed_one_keeps_none() {
    let book_bytes = Book::default().into_recorded().get().len();
    let mut gateway = Gateway::keeping(1000, "manual");
    for world in 0..60 {
        let mut created = json!({ "id": "c", "world": world, "type": "world.created" });
        if world < 10 {
            created["data"] = json!({ "rules": { "tiers": { "common": 100 + world } } });
        }
        assert_eq!(gateway.offer(created), "accepted");
    }
    for world in 2..10 {
        let closing = json!({ "id": "end", "world": world, "type": "world.closed" });
        assert_eq!(gateway.offer(closing), "accepted");
    }
    let books_in =
        |admission: &Admission| postcard::to_stdvec(admission).unwrap().len() / book_bytes;
    assert_eq!(books_in(&gateway.admission), 3);
    gateway.restart();
    let snapshot = postcard::to_stdvec(&gateway.admission).unwrap();
    assert_eq!(books_in(&postcard::from_bytes(&snapshot).unwrap()), 3);
}

#[test]
fn a_jump_that_was_cut_short_goes_on_to_the_same_strikes() {
    let mut whole = Gateway::to("manual");
    let scheduled = json!({ "from": after(DAY + 5), "rules": { "tiers": { "common": 3 } } });
    whole.offer(json!({ "id": "s", "type": "rules.scheduled", "data": scheduled }));
    whole.offer(json!({ "id": "a", "type": "clock.advanced", "at": after(2 * DAY) }));
    assert_eq!(whole.log.len(), 3 + 2 * 26 + 1);
    for stored in 3..=whole.log.len() {
        let mut admission = Admission::default();
        for line in &whole.log[..stored] {
            admission.evolve(&Record::parse(line).unwrap());
        }
        let mut batch = admission.begin(Some(after(0)));
        for world in admission.clocks_due(after(0)) {
            admission.strike_all(&mut batch, world, None);
        }
        let rest = batch.records().iter().map(tollgate_events::to_json);
        assert_eq!(Vec::from_iter(rest), whole.log[stored..]);
        admission.absorb(batch);
        assert_eq!(admission.clocks_due(after(9 * DAY)).count(), 0);
    }
}

#[test]
fn a_payroll_is_taken_to_reach_about_as_many_players_as_the_world_has() {
    let admission = Admission::default();
    let mut batch = admission.begin(None);
    admission.admit(&mut batch, &candidate(creation("manual")), None);
    let payroll =
        candidate(json!({ "id": "p", "type": "payroll.requested", "data": { "company": "c" } }));
    for number in 1..=20_000_u64 {
        // Each player comes twice.
        let active =
            json!({ "id": number, "type": "player.active", "player": format!("p{}", number / 2) });
        admission.admit(&mut batch, &candidate(active), None);
        if [200, 2000, 20_000].contains(&number) {
            let Reach { players, .. } = admission.reach_of(&batch, payroll.event());
            assert!(
                (number / 3..number * 3 / 4).contains(&players),
                "{players} of {number}"
            );
        }
    }
}

#[test]
fn a_time_of_receipt_that_was_a_year_ahead_does_not_hold_the_next_ones_there() {
    let mut admission = Admission::default();
    let mut received_at = |id: i64, now_s| {
        let mut batch = admission.begin(Some(after(now_s)));
        let created = json!({ "id": "c", "world": id, "type": "world.created" });
        admission.admit(&mut batch, &candidate(created), None);
        let received_at = batch.records()[0].received_at;
        admission.absorb(batch);
        received_at
    };
    let times =
        [(0, 100), (1, 40), (2, 365 * DAY), (3, 200)].map(|(id, now_s)| received_at(id, now_s));
    assert_eq!(times, [100, 100, 365 * DAY, 200].map(after));
}

#[test]
fn a_slip_is_found_among_thousands_of_names() {
    let items = Vec::from_iter((0..4000).map(|number| format!("item_{number}_of_the_shop")));
    for slip in [
        "item_2731_of_the_shp",
        "itme_2731_of_the_shop",
        "ITEM_2731_OF_THE_SHOP",
    ] {
        assert_eq!(nearest(slip, &items).unwrap(), "item_2731_of_the_shop");
    }
    for (slip, zone) in [
        ("Europe/Berln", "Europe/Berlin"),
        ("berlin", "Europe/Berlin"),
        ("America/NewYork", "America/New_York"),
    ] {
        assert_eq!(nearest(slip, tollgate_clock::zone_names()).unwrap(), zone);
    }
}

#[test]
fn a_change_to_a_large_book_is_checked_ahead_and_again_if_another_gets_in_first() {
    let patch = |id: &str, rules| json!({ "id": id, "type": "rules.published", "data": { "rules": rules } });
    let mut gateway = Gateway::to("manual");
    let mut waiting = candidate(patch("waiting", json!({ "tiers": { "common": 77 } })));
    assert!(gateway.admission.book_check(&waiting).is_none());

    let action = json!({ "profession": "miner", "tier": "common" });
    let actions = (0..5000).map(|number| (format!("mine.block_{number}"), action.clone()));
    let large = json!({ "actions": serde_json::Value::from_iter(actions) });
    assert_eq!(gateway.offer(patch("large", large)), "accepted");
    for rival in [None, Some(json!({ "tiers": { "rare": 88 } }))] {
        if let Some(rules) = rival {
            assert_eq!(gateway.offer(patch("rival", rules)), "accepted");
        }
        let batch = gateway.admission.begin(None);
        assert!(gateway.admission.needs_look_up(&batch, &waiting));
        let check = gateway.admission.book_check(&waiting).unwrap();
        waiting.set_checked_book(Some(check.run(waiting.event())));
        assert!(!gateway.admission.needs_look_up(&batch, &waiting));
    }
    let mut batch = gateway.admission.begin(None);
    gateway.admission.admit(&mut batch, &waiting, None);
    let tiers = &json!(batch.records()[0].book)["tiers"];
    assert_eq!(json!([tiers["common"], tiers["rare"]]), json!(["77", "88"]));
}
