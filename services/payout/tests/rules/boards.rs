//! A leaderboard that is being read follows every way that a score can change.

use serde_json::{Value, json};
use tollgate_decider::{Decider, board::BoardPage};
use tollgate_engine::Economy;
use tollgate_payout::view::{Board, Query, Topic};
use tollgate_testkit::Game;

use crate::reversals::reverse;

fn every_board(economy: &Economy) -> Vec<Result<Value, String>> {
    let id = |text: &str| text.parse().unwrap();
    let boards = [
        Board::Wealth(None),
        Board::Wealth(Some(id("coin"))),
        Board::Wealth(Some(id("relic_coin"))),
        Board::Profession(id("miner")),
        Board::Profession(id("chef")),
    ];
    let read = |board: &Board, with_sims| {
        let page = BoardPage {
            size: 100,
            page: 1,
            after: None,
            player: Some(id("bo")),
            with_sims,
        };
        economy.answer(&Query {
            world: id("w"),
            topic: Topic::Leaderboard(board.clone(), page),
        })
    };
    let both = |board| [read(board, false), read(board, true)];
    boards.iter().flat_map(both).collect()
}

#[test]
fn a_board_that_is_kept_reads_as_one_that_is_made_afresh_from_a_snapshot() {
    let mut game = Game::working(&["miner"]);
    for number in 0..20 {
        game.grant(&format!("p{number}"), number % 3 + 1);
    }
    let mut before = every_board(&game.pipeline.services.economy);
    let mut check = |game: &Game, change: &str| {
        let economy = &game.pipeline.services.economy;
        let fresh = postcard::from_bytes(&postcard::to_stdvec(economy).unwrap()).unwrap();
        let kept = every_board(economy);
        assert_eq!(kept, every_board(&fresh), "{change}");
        assert_ne!(kept, before, "{change}");
        before = kept;
    };
    let paid = game.act("mine.iron_ore");
    check(&game, "a payout");
    game.send("bo", "player.joined", json!({}));
    check(&game, "a newcomer");
    let sent = game.send(
        "ash",
        "coins.transferred",
        json!({ "to": "bo", "amount": 4 }),
    );
    check(&game, "a transfer");
    reverse(&mut game, &sent);
    check(&game, "its reversal");
    reverse(&mut game, &paid);
    check(&game, "a payout's reversal");
    for sim in [true, false] {
        game.send("ash", "player.joined", json!({ "sim": sim }));
        check(&game, "a sim");
    }
    let relic = json!({ "amount": 1, "currency": "relic_coin", "reason": "test" });
    for type_name in ["coins.granted", "coins.spent"] {
        game.send("bo", type_name, relic.clone());
        check(&game, type_name);
    }
    game.grant_xp("chef", 5);
    check(&game, "a first job");
    let charter = json!({ "company": "deep", "charter": "miner" });
    game.grant("ash", 5000)
        .send("ash", "company.founded", charter);
    game.send("ash", "shift.started", json!({}));
    game.act("mine.iron_ore");
    check(&game, "work for a company");
    game.world("payroll.requested", json!({ "company": "deep" }));
    check(&game, "a payroll");
    game.publish("payout.currency = 'relic_coin'");
    check(&game, "another currency");
    game.publish("payout.shared_wallet = 'farm'");
    check(&game, "a shared wallet");
    game.act_as("bo", "mine.iron_ore", json!({}));
    game.grant("bo", 7);
    check(&game, "pooling");
    game.act("mine.iron_ore");
    game.world("world.closed", json!({}));
    check(&game, "the last payroll");
}
