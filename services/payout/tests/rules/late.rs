//! An action is priced at its own time, whenever it arrives.

use serde_json::{Value, json};
use tollgate_testkit::{Caused, Game, HOUR};

const IRON: &str = "mine.iron_ore";
const DAY: i64 = 24 * HOUR;

fn miner() -> Game {
    Game::working(&["miner"])
}

fn block(x: i64) -> Value {
    json!({ "pos": { "x": x, "y": 70, "z": 0 } })
}

fn advance(game: &mut Game, seconds: i64) {
    game.at(seconds).world("clock.advanced", json!({}));
}

fn repeats(caused: &Caused) -> Value {
    caused.receipt()["evidence"]["repeats"].clone()
}

#[test]
fn a_backlog_after_a_later_join_pays_in_full() {
    let (game, _) = Game::from_case(include_str!(
        "../../../../tests/cases/faults/backlog-after-join.jsonl"
    ));
    assert_eq!(game.balance("p"), "600");
}

#[test]
fn a_booster_bought_later_does_not_raise_an_earlier_action() {
    let (_, caused) = Game::from_case(include_str!(
        "../../../../tests/cases/faults/booster-bought-later.jsonl"
    ));
    assert_eq!(caused.gross(), "10");
}

#[test]
fn edition_1_applies_a_late_event_at_the_players_previous_time_until_its_marker() {
    let mut game = Game::on_edition_1("").hiring("ash", &["miner"]);
    game.act_with(IRON, block(0));
    game.at(60).act("mine.stone");
    let late = game.at(5).act_with(IRON, block(0));
    assert_eq!(late.factor(1), "1");
    assert_eq!(late.0[0]["at"], "2026-01-05T10:01:00Z");

    let late = game.begin_edition_2().at(6).act_with(IRON, block(0));
    assert_eq!(late.factor(1), "0.25");
    assert_eq!(late.0[0]["at"], "2026-01-05T10:00:06Z");
}

#[test]
fn a_wider_window_counts_the_actions_that_had_left_it_from_edition_2() {
    for (mut game, counted) in [
        (Game::on_edition_1("").hiring("ash", &["miner"]), 1),
        (miner(), 2),
    ] {
        game.act(IRON);
        game.at(400).act(IRON);
        game.publish("payout.diminishing.window_s = 600");
        assert_eq!(repeats(&game.act(IRON)), counted);
    }
}

#[test]
fn a_late_action_has_the_booster_boost_and_rush_of_its_own_time() {
    let mut game = miner();
    game.grant("ash", 100_000).at(100).buy_booster(1);
    game.buy("trait_boost");
    game.world("rush.started", json!({ "duration_s": HOUR }));
    game.at(2 * HOUR).buy_booster(4);
    for (second, gross, points) in [
        (2 * HOUR, "30", 1),
        (99, "10", 1),
        (100, "30", 2),
        (HOUR + 99, "30", 2),
        (HOUR + 100, "10", 1),
    ] {
        let receipt = game.at(second).act(IRON).receipt();
        assert_eq!(receipt["gross"], gross, "{second}");
        assert_eq!(receipt["trait_gain"], points, "{second}");
    }

    advance(&mut game, 7 * DAY);
    game.buy_booster(1);
    game.world("rush.started", json!({ "duration_s": 1 }));
    assert_eq!(game.at(200).act(IRON).gross(), "30");
    advance(&mut game, 7 * DAY + HOUR);
    let older = game.at(300).act(IRON).receipt();
    assert_eq!(older["gross"], "10");
    assert_eq!(older["trait_gain"], 1);
}

#[test]
fn a_purchase_that_arrives_late_gets_its_whole_hour_around_a_later_one() {
    let mut game = miner();
    game.grant("ash", 100_000).at(3 * HOUR).buy_booster(2);
    let before = game.at(0).buy_booster(1).data("item.purchased");
    assert_eq!(before["until"], "2026-01-05T11:00:00Z");
    assert_eq!(before["backdated"], true);

    game.at(3 * HOUR - 600);
    assert_eq!(
        game.buy_booster(1).data("request.refused")["reason"],
        "booster_active"
    );
    assert_eq!(
        game.buy_booster(2).data("item.purchased")["until"],
        "2026-01-05T14:50:00Z"
    );
    assert_eq!(
        game.ash("timers")["booster"]["until"],
        "2026-01-05T14:50:00Z"
    );
    for (second, gross) in [
        (60, "15"),
        (2 * HOUR, "10"),
        (3 * HOUR - 1, "20"),
        (5 * HOUR - 601, "20"),
        (5 * HOUR - 600, "10"),
    ] {
        assert_eq!(game.at(second).act(IRON).gross(), gross, "{second}");
    }
}

#[test]
fn an_action_counts_against_the_cap_of_its_own_day_for_a_week() {
    for caps in [
        "payout.caps.daily = 25",
        "payout.caps.professions.miner = 25",
    ] {
        let mut game = Game::with(caps).hiring("ash", &["miner"]);
        game.act(IRON);
        advance(&mut game, DAY);
        assert_eq!(game.act(IRON).gross(), "10");
        let mut earn = |second| game.at(second).act(IRON).gross();
        assert_eq!([earn(60), earn(120), earn(180)], ["10", "5", "0"]);
        assert_eq!([earn(DAY + 60), earn(DAY + 120)], ["10", "5"]);

        advance(&mut game, 7 * DAY);
        assert_eq!(game.act(IRON).gross(), "10");
        assert_eq!(game.at(240).act(IRON).gross(), "0");
        advance(&mut game, 7 * DAY + HOUR);
        assert_eq!(game.at(300).act(IRON).gross(), "10");
        assert_eq!(game.ash("earned_today"), "20");
    }
}

#[test]
fn a_block_is_damped_by_the_payouts_before_the_action_and_not_by_those_after() {
    for (scope, by_another) in [("world", "0.25"), ("player", "1")] {
        let mut game = Game::with(&format!("payout.pattern.scope = '{scope}'"))
            .hiring("ash", &["miner"])
            .hiring("bo", &["miner"]);
        let mut factor = |player, second| game.at(second).act_as(player, IRON, block(0)).factor(1);
        assert_eq!([factor("ash", 1000), factor("bo", 2000)], ["1", "1"]);
        assert_eq!(
            [factor("ash", 100), factor("ash", 159), factor("ash", 219)],
            ["1", "0.25", "1"]
        );
        assert_eq!(factor("bo", 1030), by_another);
    }
}

/// Each `(second, x, action)` in turn, with what each got.
fn outcomes(game: &mut Game, play: &[(i64, i64, &str)]) -> Vec<Value> {
    let outcome = |(second, x, action): &(i64, i64, &str)| {
        let caused = game.at(*second).act_with(action, block(*x));
        let results = caused
            .0
            .iter()
            .filter(|event| event["type"] != "zone.entered");
        json!(
            results
                .map(|event| [&event["at"], &event["data"]])
                .collect::<Vec<_>>()
        )
    };
    play.iter().map(outcome).collect()
}

/// Nothing in it goes by log order.
fn without_ranks() -> Game {
    let rules = "remove = ['ranks.journeyman', 'ranks.expert', 'ranks.legend']
        ranks.master.xp = 1000000
        payout.passives.rank = 'master'
        payout.traits.points_per_action = 0";
    Game::with(rules).hiring("ash", &["miner"])
}

/// Chains, repeats and a crowded chunk, on a few blocks or on many.
fn digging(
    seconds: std::ops::Range<i64>,
    every_s: usize,
    blocks: i64,
) -> Vec<(i64, i64, &'static str)> {
    let action = |step: i64| [IRON, IRON, "mine.stone", "mine.coal_ore"][step as usize % 4];
    (0..)
        .zip(seconds.step_by(every_s))
        .map(|(step, second)| (second, step % blocks, action(step)))
        .collect()
}

#[test]
fn a_backlog_pays_what_it_would_have_on_time_after_hours_of_play_elsewhere() {
    for (blocks, elsewhere_every_s) in [(2, 60), (16, 7)] {
        let first = digging(0..900, 3, blocks);
        let (delivered, backlog) = first.split_at(80);
        let elsewhere = digging(1600..1600 + 3 * HOUR, elsewhere_every_s, 16);
        let (before, after) = elsewhere.split_at(elsewhere.len() - 20);

        let mut on_time = without_ranks();
        let expected = [delivered, backlog, before, after].map(|part| outcomes(&mut on_time, part));
        let mut late = without_ranks();
        let [a, c, b, d] =
            [delivered, before, backlog, after].map(|part| outcomes(&mut late, part));
        for (found, expected) in [a, b, c, d].iter().flatten().zip(expected.iter().flatten()) {
            assert_eq!(found, expected);
        }
        assert_eq!(json!(expected[1]).to_string().contains("afk"), blocks == 2);
    }
}

#[test]
fn one_wrong_stamp_affects_that_action_alone() {
    for blocks in [2, 16] {
        let play = digging(0..600, 3, blocks);
        let (before, after) = play.split_at(70);
        let mut plain = without_ranks();
        outcomes(&mut plain, before);
        let expected = outcomes(&mut plain, after);
        for wrong in [30 * DAY, 700, -DAY] {
            let mut game = without_ranks();
            outcomes(&mut game, before);
            game.at(wrong).act_with(IRON, block(0));
            game.send("ash", "player.active", json!({}));
            assert_eq!(outcomes(&mut game, after), expected, "{wrong}");
        }
    }
}

#[test]
fn windows_are_dropped_after_an_hour_of_play_in_which_none_of_the_players_actions_arrives() {
    let hours_with = |actor: Option<&str>, hours: i64| {
        let mut game = miner();
        game.act(IRON);
        for hour in 1..=hours {
            advance(&mut game, hour * HOUR);
            if let Some(actor) = actor {
                game.act_as(actor, "chop.oak", json!({}));
            }
        }
        repeats(&game.at(1).act(IRON))
    };
    assert_eq!(hours_with(Some("bo"), 1), 1);
    assert_eq!(hours_with(Some("bo"), 2), Value::Null);
    assert_eq!(hours_with(Some("ash"), 5), 1, "an unpaid action counts");
    assert_eq!(hours_with(None, 15), 1, "the clock may only be catching up");
    assert_eq!(hours_with(None, 16), Value::Null, "the night has ended");
}

#[test]
fn a_window_that_is_longer_than_an_hour_is_not_dropped_early() {
    let mut game = Game::with("payout.diminishing.window_s = 86400").hiring("ash", &["miner"]);
    game.act(IRON);
    for hour in 1..=3 {
        advance(&mut game, hour * HOUR);
        game.act_as("bo", IRON, json!({}));
    }
    assert_eq!(repeats(&game.act(IRON)), 1);
}

#[test]
fn an_ability_is_held_up_only_by_a_use_that_is_stamped_near_it() {
    let mut game = miner();
    let mut trigger = |second| {
        game.at(second)
            .send("ash", "ability.triggered", json!({ "tool": "pickaxe" }))
    };
    assert!(trigger(DAY).has("ability.used"));
    for minute in 0..20 {
        assert_eq!(trigger(minute * 60).data("ability.used")["backdated"], true);
        assert!(trigger(minute * 60 + 59).has("request.refused"));
    }
    assert!(trigger(DAY - 59).has("request.refused"));
    assert!(trigger(DAY + 59).has("request.refused"));
}

#[test]
fn an_action_past_midnight_counts_against_its_own_day_before_the_clock_strikes() {
    let midnight = 14 * HOUR;
    let mut game = Game::with("payout.caps.daily = 25").hiring("ash", &["miner"]);
    for (second, gross) in [
        (-100, "10"),
        (-1, "10"),
        (0, "10"),
        (20 * DAY, "10"),
        (100, "10"),
        (-200, "5"),
    ] {
        assert_eq!(
            game.at(midnight + second).act(IRON).gross(),
            gross,
            "{second}"
        );
    }
    advance(&mut game, midnight + 6 * HOUR);
    assert_eq!(game.act(IRON).gross(), "5");
    assert_eq!(game.at(midnight + DAY).act(IRON).gross(), "10");
}

#[test]
fn a_day_of_25_hours_has_one_cap() {
    let rules = json!({ "payout": { "caps": { "daily": 15 } } });
    let mut game = Game::created(
        "2026-10-24T10:00:00Z",
        json!({ "zone": "Europe/Oslo", "rules": rules }),
    )
    .hiring("ash", &["miner"]);
    for (at, gross) in [("24T22:30", "10"), ("25T22:30", "5"), ("25T23:00", "10")] {
        game.advance_to(&format!("2026-10-{at}:00Z"));
        assert_eq!(game.act(IRON).gross(), gross, "{at}");
    }
}

#[test]
fn a_bots_backlog_is_gated_after_many_breaks_elsewhere() {
    let play = digging(0..480, 3, 2);
    let expected = outcomes(&mut without_ranks(), &play);
    let mut game = without_ranks();
    outcomes(&mut game, &play[..80]);
    for start in (1..=20).map(|round| round * 800) {
        outcomes(&mut game, &digging(start..start + 90, 3, 16));
    }
    assert_eq!(outcomes(&mut game, &play[80..]), expected[80..]);
}

#[test]
fn a_wrong_stamp_hides_nothing_in_the_players_state() {
    let mut game = miner();
    game.grant("ash", 10_000).buy_booster(2);
    game.at(10)
        .send("ash", "ability.triggered", json!({ "tool": "pickaxe" }));
    game.at(20 * DAY).act(IRON);
    game.at(20).act(IRON);
    assert_eq!(game.ash("as_of"), "2026-01-05T10:00:20Z");
    assert_eq!(
        game.ash("timers")["booster"]["until"],
        "2026-01-05T11:00:00Z"
    );
    assert_eq!(game.ash("cooldowns")[0]["ready_at"], "2026-01-05T10:01:10Z");
    assert_eq!(game.ash("earned_today"), "20");
}

#[test]
fn leaving_changes_nothing_for_a_backlog_or_for_play_that_goes_on() {
    let play = |leaves: bool| {
        let mut game = without_ranks();
        let parts = [0..200, 700..900, 200..400, 900..1300];
        parts.map(|seconds| {
            // Either takes one id, so the dice fall the same.
            let between = if leaves { "player.left" } else { "bed.left" };
            game.send("ash", between, json!({}));
            outcomes(&mut game, &digging(seconds, 4, 3))
        })
    };
    assert_eq!(play(true), play(false));
}

#[test]
fn paid_blocks_are_dropped_once_nobody_has_windows_and_never_in_edition_1() {
    let is_damped = |mut game: Game, bo_plays_on: bool| {
        game.act_with(IRON, block(0));
        for hour in 1..=17 {
            advance(&mut game, hour * HOUR);
            if bo_plays_on {
                game.act_as("bo", IRON, json!({}));
            }
        }
        game.at(1).act_with(IRON, block(0)).factor(1) != "1"
    };
    assert!(is_damped(miner(), true));
    assert!(!is_damped(miner(), false));
    let old = Game::on_edition_1("").hiring("ash", &["miner"]);
    assert!(is_damped(old, false));
}

#[test]
fn the_hundredth_map_is_as_much_its_own_as_the_first() {
    let mut game = miner();
    let mut is_damped = |map: u32, dimension: &str| {
        let place = json!({ "map": map, "dimension": dimension, "pos": { "x": 0, "z": 0 } });
        game.act_with(IRON, place).factor(1) != "1"
    };
    assert!((0..100).all(|map| !is_damped(map, "overworld")));
    assert!((0..100).all(|map| !is_damped(map, "nether")));
    assert!((0..100).all(|map| is_damped(map, "overworld")));
}
