//! Which keys may send which types.

use serde_json::json;
use tollgate_events::{Role, input::Input};
use tollgate_protocol::key::Key;
use tollgate_testkit::{START, event};

fn types_with(roles: &[Role]) -> Vec<&'static str> {
    Input::declarations()
        .filter(|input| input.roles == roles)
        .map(|input| input.name)
        .collect()
}

#[test]
fn the_types_that_are_closed_to_games_are_those_that_the_manual_lists() {
    assert_eq!(
        types_with(&[]),
        [
            "world.forking",
            "world.forked",
            "hour.struck",
            "day.began",
            "night.ended"
        ]
    );
    assert_eq!(
        types_with(&[Role::Admin]),
        [
            "edition.began",
            "id.freed",
            "rules.published",
            "rules.scheduled",
            "rules.unscheduled",
            "world.closed",
            "player.imported",
            "player.erased",
            "xp.granted",
            "rush.started",
            "correction.ordered",
            "reversal.undone",
            "clawback.ordered",
            "approval.requested",
            "approval.answered",
            "deadline.passed",
            "follow_up.arrived",
            "follow_ups.supplied"
        ]
    );
    assert_eq!(
        types_with(&[Role::Support, Role::Admin]),
        [
            "player.frozen",
            "player.unfrozen",
            "reversal.ordered",
            "player.banned",
            "player.unbanned",
            "grants.paused",
            "grants.resumed",
            "alert.closed"
        ]
    );
    assert!(Input::declarations().all(|input| !input.roles.contains(&Role::Analyst)));
}

#[test]
fn only_an_admin_chooses_an_edition() {
    let game: Key =
        serde_json::from_value(json!({ "key": "lobby", "role": "game", "create_prefix": "room-" }))
            .unwrap();
    let permit = |key: &Key, type_name, data| {
        let mut event = event(
            &json!({ "id": "e", "world": "room-1", "type": type_name, "at": START, "data": data }),
        );
        key.permit(&mut event)
            .map_err(|rejection| rejection.message)
    };
    assert_eq!(permit(&game, "world.created", json!({})), Ok(()));
    for (type_name, saying) in [
        ("world.created", "may not choose a world's edition"),
        ("edition.began", "may not send `edition.began`"),
    ] {
        let refusal = permit(&game, type_name, json!({ "edition": 1 })).unwrap_err();
        assert!(refusal.contains(saying), "{refusal}");
        assert_eq!(
            permit(&Key::root(), type_name, json!({ "edition": 1 })),
            Ok(())
        );
    }
}
