//! The snapshot, and imported profiles.

use serde_json::{Value, json};
use tollgate_testkit::Game;

use super::realm;

fn import(game: &mut Game, profile: Value) -> Value {
    game.wait(60)
        .send("ash", "profile.imported", profile)
        .data("profile.updated")["change"]
        .clone()
}

fn from_api() -> Value {
    json!({ "source": "api", "username": "wren", "skills": { "mining": { "level": 40, "xp": 136_000 } },
            "combat": { "hpMax": 30 }, "bank": { "iron_bar": 3 } })
}

#[test]
fn earned_and_imported_have_one_shape_where_the_unknown_is_null() {
    let mut game = realm();
    import(&mut game, from_api());
    let earned = game.ash("snapshot");
    let imported = game.ash("imported");
    for snapshot in [&earned, &imported] {
        for key in [
            "username",
            "updatedAt",
            "skills",
            "equipment",
            "inventory",
            "bank",
            "quests",
            "collections",
            "achievements",
            "minigames",
        ] {
            assert!(snapshot.get(key).is_some(), "{key}");
        }
        for key in [
            "accuracy",
            "meleeDamage",
            "archeryDamage",
            "magicDamage",
            "defence",
            "magicDefence",
        ] {
            assert_eq!(snapshot["combat"].get(key), Some(&Value::Null), "{key}");
        }
        assert_eq!(snapshot["inventory"], Value::Null);
    }
    let told = |snapshot: &Value| {
        json!([
            snapshot["source"],
            snapshot["skills"]["mining"],
            snapshot["skills"]["magic"]["level"],
            snapshot["combat"]["hpCurrent"]
        ])
    };
    assert_eq!(
        told(&earned),
        json!(["earned", { "level": 1, "xp": "0" }, 1, 10])
    );
    assert_eq!(
        told(&imported),
        json!(["api", { "level": 40, "xp": "136000" }, null, null])
    );
}

#[test]
fn a_typed_profile_is_unverified_has_only_levels_and_replaces_the_last_whole() {
    let mut game = realm();
    import(&mut game, from_api());
    assert_eq!(game.ash("imported")["verified"], true);
    import(
        &mut game,
        json!({ "source": "manual", "skills": { "magic": 7 } }),
    );
    let imported = game.ash("imported");
    assert_eq!(
        json!([imported["verified"], imported["username"], imported["bank"]]),
        json!([false, null, null])
    );
    assert_eq!(
        json!([
            imported["skills"]["magic"],
            imported["skills"]["mining"]["level"]
        ]),
        json!([{ "level": 7, "xp": null }, null])
    );

    let with_bank = json!({ "type": "profile.imported", "player": "ash", "data": { "source": "manual", "bank": {} } });
    assert!(
        game.submit(with_bank)
            .unwrap_err()
            .contains("data.bank: a `manual` profile has only")
    );
    for (skills, reason) in [
        (json!({ "magic": 101 }), "invalid_level"),
        (json!({ "luck": 5 }), "unknown_skill"),
    ] {
        assert_eq!(
            game.refusal(
                "profile.imported",
                json!({ "source": "manual", "skills": skills })
            ),
            reason
        );
    }
}

#[test]
fn a_failed_refresh_keeps_the_same_users_last_import_and_clears_anothers() {
    let mut game = realm();
    import(&mut game, from_api());
    let mut expected = game.ash("imported");
    let failure =
        |username| json!({ "source": "public_profile", "username": username, "failed": true });
    assert_eq!(import(&mut game, failure("wren")), "refresh_failed");
    expected["refreshFailed"] = json!(true);
    assert_eq!(game.ash("imported"), expected);
    assert_eq!(
        json!([import(&mut game, failure("lark")), game.ash("imported")]),
        json!(["cleared", null])
    );
}

#[test]
fn the_answer_to_an_earlier_request_is_ignored() {
    let mut game = realm();
    let asked = |username, at| json!({ "source": "api", "username": username, "requested_at": at });
    import(&mut game, asked("lark", "2026-01-05T10:00:20Z"));
    assert_eq!(
        import(&mut game, asked("wren", "2026-01-05T10:00:10Z")),
        "superseded"
    );
    assert_eq!(game.ash("imported")["username"], "lark");
    let from_the_future = json!({ "type": "profile.imported", "player": "ash", "data": asked("wren", "2062-01-05T10:00:00Z") });
    assert!(
        game.submit(from_the_future)
            .unwrap_err()
            .contains("requested_at: is after")
    );
}

#[test]
fn erasure_hides_an_imported_username_until_another_import() {
    let mut game = Game::new();
    let profile = json!({ "source": "api", "username": "wren" });
    game.send("ash", "profile.imported", profile.clone());
    game.world("player.erased", json!({ "player": "ash" }));
    assert!(!game.state("ash").to_string().contains("wren"));
    assert_eq!(game.ash("imported")["source"], "api");
    game.send("ash", "profile.imported", profile);
    assert_eq!(game.ash("imported")["username"], "wren");
}
