//! Groups of players: joined by event, drawn by share, or new.

use serde_json::{Value, json};
use tollgate_testkit::{Caused, Game, HOUR};

const VIP: &str = "payout.bonuses.vip_rate = { coins = 1.5, xp = 2, segment = 'vip' }\n";

fn miner(more: &str) -> Game {
    Game::with(&format!("{VIP}{more}")).hiring("ash", &["miner"])
}

fn join(game: &mut Game, segment: &str, until: Value) -> Caused {
    game.send(
        "ash",
        "segment.joined",
        json!({ "segment": segment, "until": until }),
    )
}

fn leave(game: &mut Game) -> Caused {
    game.send("ash", "segment.left", json!({ "segment": "vip" }))
}

/// It checks that progression agrees.
fn is_vip_at(game: &mut Game, second: i64) -> bool {
    let caused = game.at(second).act("mine.stone");
    assert_eq!(
        caused.data("effort.spent")["bonuses"],
        caused.receipt()["bonuses"]
    );
    caused.factor(14) == "1.5"
}

/// For each of 2,000 players, the segments that they are in.
fn drawn(rules: &str) -> Vec<Vec<String>> {
    let mut game = Game::with(rules);
    (0..2000).for_each(|number| drop(game.send(&format!("p{number}"), "player.active", json!({}))));
    let states = game.pipeline.services.states();
    states
        .map(|state| {
            state["segments"]
                .as_object()
                .unwrap()
                .keys()
                .cloned()
                .collect()
        })
        .collect()
}

fn count(players: &[Vec<String>], segments: &[&str]) -> usize {
    let is_in_all = |own: &&Vec<String>| {
        segments
            .iter()
            .all(|name| own.iter().any(|own| own == name))
    };
    players.iter().filter(is_in_all).count()
}

#[test]
fn a_membership_goes_by_the_actions_own_time() {
    let mut game = miner("");
    assert_eq!(
        join(game.at(100), "vip", json!(null)).data("segment.entered"),
        json!({ "segment": "vip", "until": null })
    );
    assert_eq!(
        leave(game.at(200)).data("segment.exited"),
        json!({ "segment": "vip" })
    );
    assert_eq!(
        [99, 100, 199, 200].map(|second| is_vip_at(&mut game, second)),
        [false, true, true, false]
    );
    assert_eq!(leave(game.at(300)).types(), [""; 0]);
}

#[test]
fn a_join_that_arrives_after_its_own_departure_does_not_undo_it() {
    let mut game = miner("");
    leave(game.at(200));
    assert_eq!(
        join(game.at(100), "vip", json!(null)).data("segment.entered")["backdated"],
        true
    );
    assert_eq!(
        [150, 250].map(|second| is_vip_at(&mut game, second)),
        [true, false]
    );
}

#[test]
fn the_latest_join_says_how_long_and_the_state_shows_it() {
    let mut game = miner("");
    join(&mut game, "vip", json!("2026-01-06T10:00:00Z"));
    join(game.at(1), "vip", json!("2026-01-05T11:00:00Z"));
    assert_eq!(
        game.ash("segments"),
        json!({ "vip": { "until": "2026-01-05T11:00:00Z" } })
    );
    assert_eq!(
        game.ash("bonuses"),
        json!({ "vip_rate": { "coins": "1.5", "xp": "2", "skill_xp": "2", "until": "2026-01-05T11:00:00Z" } })
    );
    assert_eq!(
        [HOUR - 1, HOUR].map(|second| is_vip_at(&mut game, second)),
        [true, false]
    );
    assert_eq!(
        [game.ash("segments"), game.ash("bonuses")],
        [json!({}), json!({})]
    );
    let over = json!({ "segment": "vip", "until": "2026-01-05T11:00:00Z" });
    assert_eq!(game.refusal("segment.joined", over), "already_over");
}

#[test]
fn a_membership_outlasts_a_join_at_every_login_and_many_weeks() {
    let mut game = miner("");
    (0..100).for_each(|second| drop(join(game.at(second), "vip", json!(null))));
    assert!(is_vip_at(&mut game, 0));
    game.advance_to("2026-03-01T00:00:00Z");
    join(&mut game, "other", json!(null));
    assert!(is_vip_at(&mut game, 55 * 24 * HOUR));
}

#[test]
fn a_player_is_in_a_hundred_at_most_and_those_that_have_ended_do_not_count() {
    let mut game = miner("");
    for round in 0..3 {
        let until = json!(game.now.plus_s(10));
        (0..100).for_each(|number| {
            drop(
                join(&mut game, &format!("{round}-{number}"), until.clone())
                    .data("segment.entered"),
            )
        });
        assert_eq!(
            game.refusal("segment.joined", json!({ "segment": "vip" })),
            "too_many_segments"
        );
        assert!(!is_vip_at(&mut game, round * 10));
        game.wait(10);
    }
}

#[test]
fn a_share_draws_that_many_and_a_larger_one_keeps_them() {
    let [few, more] = ["0.1", "0.5"].map(|share| drawn(&format!("segments.beta.share = {share}")));
    assert!(
        (160..240).contains(&count(&few, &["beta"]))
            && (930..1070).contains(&count(&more, &["beta"]))
    );
    assert!(
        few.iter()
            .zip(&more)
            .all(|(few, more)| few.len() <= more.len())
    );
}

#[test]
fn one_experiments_segments_share_no_player_and_others_are_drawn_apart() {
    let players = drawn(
        "segments = { a = { share = 0.5, experiment = 'x' }, b = { share = 0.5, experiment = 'x' }, c.share = 0.5, none.share = 0 }",
    );
    assert_eq!(count(&players, &["a"]) + count(&players, &["b"]), 2000);
    assert_eq!(
        [count(&players, &["a", "b"]), count(&players, &["none"])],
        [0, 0]
    );
    assert!((440..560).contains(&count(&players, &["a", "c"])));
}

#[test]
fn a_drawn_player_can_leave_for_good_and_join_again() {
    let mut game = miner("segments.vip.share = 1");
    assert!(is_vip_at(&mut game, 0));
    assert_eq!(leave(game.at(10)).data("segment.exited")["opted_out"], true);
    game.advance_to("2026-01-25T10:00:00Z");
    join(&mut game, "other", json!(null));
    assert!(!is_vip_at(&mut game, 20 * 24 * HOUR));
    join(game.wait(1), "vip", json!(null));
    assert!(is_vip_at(&mut game, 20 * 24 * HOUR + 1));
}

#[test]
fn players_are_new_from_their_first_event_unless_they_were_imported() {
    let mut game = miner("segments.vip.new_for_s = 3600");
    assert_eq!(game.ash("segments")["vip"]["until"], "2026-01-05T11:00:00Z");
    assert_eq!(
        [HOUR - 1, HOUR].map(|second| is_vip_at(&mut game, second)),
        [true, false]
    );
    game.send("bo", "player.imported", json!({ "professions": ["miner"] }));
    assert_eq!(game.act_as("bo", "mine.stone", json!({})).factor(14), "1");
}

#[test]
fn a_player_has_the_lowest_price_and_the_highest_cap_of_their_segments() {
    let mut game = miner(
        "
        payout.caps = { daily = 5, professions.miner = 12 }
        segments.a = { prices = { third_slot = 200000, booster = 100 }, caps.daily = 2 }
        segments.b = { prices.third_slot = 1000, caps.daily = 50 }",
    );
    join(&mut game, "a", json!(null));
    assert_eq!(
        game.ash("prices"),
        json!({ "third_slot": "200000", "booster": "100" })
    );
    assert_eq!(game.act("mine.diamond_ore").gross(), "2");
    join(&mut game, "b", json!(null));
    assert_eq!(game.act("mine.diamond_ore").gross(), "10");
    assert_eq!(game.ash("slots")[2]["price"], "1000");
    assert_eq!(
        game.grant("ash", 400).buy_booster(2).data("item.purchased")["price"],
        "400"
    );
}
