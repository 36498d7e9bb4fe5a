//! Goals and streaks, in the default book.

use serde_json::{Value, json};
use tollgate_testkit::{Game, overlay};

use crate::{DAY, assert_no_faults, held};

fn mining(goal: &str) -> Game {
    Game::with(&format!("[goals.dig]\ncounts.actions = ['mine.*']\n{goal}"))
}

fn progress(game: &Game, goal: &str) -> Value {
    let goal = &game.ash("goals")[goal];
    json!([goal["status"], goal["count"]])
}

#[test]
fn a_goal_counts_actions_that_pass_the_gate_and_is_granted_once() {
    let mut game = mining("target = 5\nreward.coins = 70");
    game.act_with("mine.stone", json!({ "count": 3 }));
    game.act_with("mine.stone", json!({ "placed": true }));
    game.act("chop.oak");
    game.act("mine.cheese");
    assert_eq!(progress(&game, "dig"), json!(["active", 3]));
    let last = game.act_with("mine.stone", json!({ "count": 64 }));
    assert_eq!(last.data("goal.advanced")["count"], 5);
    assert_eq!(last.data("coins.moved")["from"]["owner"], "goal:dig");
    game.wait(9 * DAY)
        .act_with("mine.stone", json!({ "count": 64 }));
    assert_eq!(
        json!([progress(&game, "dig"), game.balance("ash")]),
        json!([["completed", 5], "70"])
    );

    // Neither a reversal nor a higher target opens it again.
    game.world(
        "reversal.ordered",
        json!({ "event": last.cause(), "reason": "test" }),
    );
    game.publish("goals.dig.target = 6");
    assert!(
        !game
            .act_with("mine.stone", json!({ "count": 64 }))
            .has("goal.advanced")
    );
    assert_eq!(game.balance("ash"), "0");
}

#[test]
fn a_daily_and_a_weekly_goal_reset_by_the_worlds_own_calendar() {
    let book = "goals.day = { counts.tags = ['ore'], target = 1, reset = 'daily' }
        goals.week = { counts.professions = ['miner'], target = 1, reset = 'weekly' }";
    let created = json!({ "zone": "Pacific/Auckland", "rules": overlay(book) });
    // Saturday there, a second before midnight. Summer time ends that Sunday.
    let mut game = Game::created("2026-04-04T10:59:59Z", created);
    let mut done = |wait_s| {
        game.wait(wait_s)
            .act("mine.coal_ore")
            .each("goal.completed", "period")
    };
    assert_eq!(done(0), ["2026-04-04", "2026-03-30"]);
    assert_eq!(done(1), ["2026-04-05"]);
    assert_eq!(done(25 * 3600 - 1), [] as [Value; 0]);
    assert_eq!(
        game.ash("goals")["week"]["resets_at"],
        "2026-04-05T12:00:00Z"
    );
    assert_eq!(
        game.wait(1)
            .act("mine.coal_ore")
            .each("goal.completed", "period"),
        ["2026-04-06"; 2]
    );
    assert_eq!(game.ash("goals")["day"]["completions"], 3);
}

#[test]
fn a_late_or_a_wrong_stamp_counts_for_its_own_day_alone() {
    let mut game = mining("target = 2\nreset = 'daily'\nreward.coins = 1");
    // There was no day before the first.
    for day in [-1, -2, -1, -2, 1, 20, 0, 1, 0, 1] {
        game.at(day * DAY).act("mine.stone");
    }
    assert_eq!(game.balance("ash"), "2");

    // A day that is forgotten cannot pay again: what is that old counts for today.
    game.at(30 * DAY).world("clock.advanced", json!({}));
    for day in [30, 0, 1, 0, 1] {
        game.at(day * DAY).act("mine.stone");
    }
    assert_eq!(game.balance("ash"), "3");
}

#[test]
fn a_streak_counts_days_in_a_row_and_a_late_login_mends_it() {
    let mut game = Game::with(
        "goals.login = { counts.event = 'player.joined', streak = true, target = 4, reward.coins = 9 }",
    );
    let mut login = |day| {
        game.at(day * DAY)
            .send("ash", "player.joined", json!({}))
            .each("goal.advanced", "count")
    };
    assert_eq!(
        json!([0, 0, 1, 3].map(&mut login)),
        json!([[1], [], [2], [1]])
    );
    game.at(4 * DAY).world("clock.advanced", json!({}));
    assert_eq!(progress(&game, "login"), json!(["active", 1]));
    game.at(5 * DAY).world("clock.advanced", json!({}));
    assert_eq!(progress(&game, "login"), json!(["active", 0]));
    assert!(
        game.at(2 * DAY)
            .send("ash", "player.joined", json!({}))
            .has("goal.completed")
    );
    assert_eq!(game.balance("ash"), "9");
}

#[test]
fn a_weekly_streak_starts_again_on_monday() {
    let mut game = mining("target = 3\nstreak = true\nreset = 'weekly'");
    let counts = [5, 6, 7, 8, 9]
        .map(|day| game.at(day * DAY).act("mine.stone").data("goal.advanced")["count"].clone());
    assert_eq!(counts, [1, 2, 1, 2, 3]);
}

#[test]
fn a_goal_counts_the_events_of_payout_and_of_progression() {
    let mut game = Game::with(
        "[goals]
        earner = { counts = { event = 'payout.issued', sum = 'net', where.profession = ['miner', 'fisher'] }, target = 12 }
        climber = { counts = { event = 'level.reached', where = { skill = 'mining', level = 2 } }, target = 1, reward.coins = 5 }
        both = { counts.event = 'goal.completed', target = 2, reward.coins = 100 }",
    )
    .hiring("ash", &["miner", "chef"]);
    game.act_with("mine.stone", json!({ "armoured": false }));
    game.wait(60).act("cook.meal");
    assert_eq!(progress(&game, "earner"), json!(["active", 2.5]));
    assert!(game.wait(60).act("mine.iron_ore").has("goal.completed"));
    game.train("farming", 1000);
    game.train("mining", 400);
    assert_eq!(
        game.night().each("goal.completed", "goal"),
        ["climber", "both"]
    );
    assert_eq!(game.balance("ash"), "142.5");
}

#[test]
fn a_goal_waits_for_those_before_it_and_is_only_for_its_segment() {
    let mut game = mining(
        "target = 1
        [goals]
        next = { counts.actions = ['mine.*'], target = 1, after = ['dig'] }
        vip = { counts.actions = ['mine.*'], target = 1, segment = 'vip' }",
    );
    game.send("ash", "player.joined", json!({}));
    assert_eq!(
        json!([progress(&game, "next"), game.ash("goals")["vip"]]),
        json!([["locked", 0], null])
    );
    assert_eq!(
        game.act("mine.stone").each("goal.completed", "goal"),
        ["dig"]
    );
    game.send("ash", "segment.joined", json!({ "segment": "vip" }));
    assert_eq!(
        game.act("mine.stone").each("goal.completed", "goal"),
        ["next", "vip"]
    );
}

#[test]
fn a_reward_is_coins_xp_items_an_achievement_or_time_in_a_segment() {
    let mut game = Game::with(
        "progression.preset = 'realm'
        payout.bonuses.rested = { segment = 'rested', xp = 2 }
        items.crown.unique = true
        [goals.dig]
        counts.actions = ['mine.stone']
        target = 1
        [goals.dig.reward]
        coins = 2
        currency = 'relic_coin'
        xp.miner = 4999
        skill_xp.magic = 109
        items = { nugget = 3, crown = 2 }
        achievement = 'hard_worker_1'
        segment = { name = 'rested', duration_s = 60 }
        [goals.too]
        counts.actions = ['mine.stone']
        target = 1
        reward = { xp.miner = 1, segment = { name = 'rested', duration_s = 60 } }",
    )
    .hiring("ash", &["miner"]);
    assert_eq!(
        game.act("mine.stone").each("rank.reached", "rank"),
        ["journeyman"]
    );
    assert_eq!([held(&game, "nugget"), held(&game, "crown")], [3, 2]);
    let state = game.state("ash");
    assert_eq!(
        json!([
            state["balances"]["relic_coin"],
            state["skills"]["magic"]["level"],
            state["max_sleep_points"]
        ]),
        json!(["2", 2, 30])
    );
    let rested = game.wait(119).act("mine.stone");
    assert_eq!(
        [
            &rested.receipt()["bonuses"],
            &rested.data("effort.spent")["bonuses"]
        ],
        [&json!(["rested"]); 2]
    );
    assert_eq!(
        game.wait(1).act("mine.stone").receipt()["bonuses"],
        Value::Null
    );
    assert_no_faults(&game);
}

#[test]
fn a_reward_repays_a_debt_goes_to_a_shared_wallet_and_is_delivered_where_the_game_keeps_it() {
    let mut game = Game::with(
        "payout.shared_wallet = 'farm'
        items.apple.held_by = 'game'
        goals.dig = { counts.actions = ['mine.*'], target = 1, reward = { coins = 50, items.apple = 2 } }",
    );
    let gift = game
        .send(
            "ash",
            "coins.granted",
            json!({ "amount": 20, "reason": "bug" }),
        )
        .cause();
    game.send(
        "ash",
        "coins.spent",
        json!({ "amount": 20, "reason": "hat" }),
    );
    game.world(
        "reversal.ordered",
        json!({ "event": gift, "reason": "bug" }),
    );
    assert_eq!(game.act("mine.stone").data("delivery.opened")["count"], 2);
    assert_eq!([game.balance("farm"), game.ash("debt")], ["30", "0"]);
}

#[test]
fn an_import_completes_no_goal() {
    let mut game = Game::with(
        "goals.rich = { counts = { event = 'coins.moved', sum = 'amount' }, target = 10 }",
    );
    assert!(
        !game
            .send("ash", "player.imported", json!({ "balance": 500 }))
            .has("goal.advanced")
    );
    assert!(
        game.send(
            "ash",
            "coins.granted",
            json!({ "amount": 500, "reason": "gift" })
        )
        .has("goal.completed")
    );
}
