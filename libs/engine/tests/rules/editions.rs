//! How a world comes to be on an edition, and what is never checked again.

use serde_json::{Value, json};
use tollgate_engine::{
    Services,
    admission::{Admission, Candidate},
    book::Book,
};
use tollgate_events::{Timestamp, input::Record, to_json};
use tollgate_protocol::answer::Verdict;
use tollgate_testkit::{Game, START, event, merged};

fn default_book() -> Value {
    serde_json::from_str(Book::default().into_recorded().get()).unwrap()
}

/// An input as it stands in a log.
fn record(world: &str, type_name: &str, fields: Value) -> Record {
    let line = json!({ "id": type_name, "world": world, "type": type_name, "at": START, "data": {}, "received_at": START });
    Record::parse(&merged(line, fields).to_string()).unwrap()
}

/// As the release of edition 1 stored it.
fn created_with_no_edition(world: &str) -> Record {
    record(world, "world.created", json!({ "book": default_book() }))
}

fn markers(admission: &mut Admission, max: usize) -> (bool, Vec<Value>) {
    let mut batch = admission.begin(Some("2030-01-01T00:00:00Z".parse().unwrap()));
    let is_done = admission.upgrade_worlds(&mut batch, max);
    let markers = batch
        .records()
        .iter()
        .map(|Record { event, .. }| {
            json!([event.world, event.body.type_name(), event.at, event.body])
        })
        .collect();
    admission.absorb(batch);
    (is_done, markers)
}

#[test]
fn each_open_world_is_upgraded_once_at_its_own_time() {
    let mut admission = Admission::default();
    for world in ["a", "closed", "b", "c"] {
        admission.evolve(&created_with_no_edition(world));
    }
    admission.evolve(&record("closed", "world.closed", json!({})));
    admission.evolve(&record(
        "new",
        "world.created",
        json!({ "data": { "edition": 2 }, "book": default_book() }),
    ));

    let marker = |world| json!([world, "edition.began", START, { "edition": 2 }]);
    assert_eq!(
        markers(&mut admission, 2),
        (false, vec![marker("a"), marker("b")])
    );
    assert_eq!(markers(&mut admission, 2), (true, vec![marker("c")]));
    assert_eq!(markers(&mut admission, 2), (true, vec![]));
}

#[test]
fn a_new_world_is_stored_with_the_newest_edition_and_its_creation_can_still_be_retried() {
    let creation = Candidate::new(event(
        &json!({ "id": "c", "world": "w", "type": "world.created", "at": START }),
    ));
    let first = Admission::default();
    let mut batch = first.begin(None);
    assert_eq!(first.admit(&mut batch, &creation, None), Verdict::Accepted);
    let line = to_json(&batch.records()[0]);
    assert!(line.contains(r#""data":{"edition":2}"#), "{line}");

    let mut restarted = Admission::default();
    restarted.evolve(&Record::parse(&line).unwrap());
    assert_eq!(
        restarted.admit(&mut restarted.begin(None), &creation, None),
        Verdict::Duplicate
    );
}

#[test]
fn an_edition_begins_once_never_goes_back_and_must_be_known() {
    let mut game = Game::created(START, json!({ "edition": 1 }));
    let mut begin = |edition| {
        game.submit(json!({ "type": "edition.began", "data": { "edition": edition } }))
            .map(drop)
    };
    assert_eq!(begin(2), Ok(()));
    assert_eq!(begin(2), Err("duplicate".into()));
    for (edition, saying) in [
        (1, "the world is on edition 2, and never goes back"),
        (0, "editions count from 1"),
        (
            3,
            "edition 3 is newer than this build, which knows up to 2; upgrade Tollgate",
        ),
    ] {
        assert_eq!(
            begin(edition),
            Err(format!("invalid_value: data.edition: {saying}"))
        );
    }
}

#[test]
fn a_stored_book_and_a_scheduled_one_are_in_force_though_they_fail_todays_checks() {
    // A mastery that does nothing, which admission refuses.
    let idle_mastery =
        |id: &str| json!({ "professions": { "miner": { "masteries": { id: {} } } } });
    let refusal = Book::default()
        .overlaid(idle_mastery("plain").as_object().unwrap())
        .err()
        .unwrap();
    assert!(refusal.message.contains("does nothing"), "{refusal}");

    let mut book = default_book();
    book["professions"]["miner"]["masteries"]["plain"] = json!({});
    let from = "2026-01-05T10:30:00Z";
    let log = [
        record("w", "world.created", json!({ "book": book })),
        record(
            "w",
            "rules.scheduled",
            json!({ "data": { "from": from, "rules": idle_mastery("plainer") } }),
        ),
    ];
    let mut admission = Admission::default();
    let mut services = Services::default();
    for input in &log {
        admission.evolve(input);
        services.decide_all(input).unwrap();
    }

    let at: Timestamp = from.parse().unwrap();
    let advance = Candidate::new(event(
        &json!({ "id": "a", "world": "w", "type": "clock.advanced", "at": at }),
    ));
    let mut batch = admission.begin(None);
    admission.admit(&mut batch, &advance, None);
    let published = &batch.records()[1];
    assert!(
        published
            .book
            .as_ref()
            .unwrap()
            .get()
            .contains(r#""plain":{},"plainer":{}"#)
    );
    services.decide_all(published).unwrap();
}
