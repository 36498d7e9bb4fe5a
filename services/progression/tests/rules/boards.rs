//! The leaderboards of skills.

use serde_json::{Value, json};
use tollgate_decider::{Decider, board::BoardPage};
use tollgate_progression::view::{Query, Topic};
use tollgate_testkit::Game;

fn leaders(game: &Game, skill: &str) -> Result<Vec<Value>, String> {
    let page = BoardPage {
        size: 2,
        page: 1,
        after: None,
        player: None,
        with_sims: false,
    };
    let board = game.pipeline.services.progression.answer(&Query {
        world: "w".parse().unwrap(),
        topic: Topic::Leaderboard(skill.parse().unwrap(), page),
    })?;
    let entries = board["entries"].as_array().unwrap().iter();
    Ok(entries.map(|entry| entry["player"].clone()).collect())
}

#[test]
fn a_board_follows_xp_reversals_and_sims_and_outlasts_its_skill() {
    let mut game = Game::new();
    assert_eq!(leaders(&game, "mining"), Ok(Vec::new()));
    for number in 0..20 {
        let grant = json!({ "skill": "mining", "amount": 30 - number });
        game.send(&format!("p{number}"), "xp.granted", grant);
    }
    assert_eq!(leaders(&game, "mining").unwrap(), ["p0", "p1"]);
    let cause = game.train("mining", 50).0[0]["cause"].clone();
    assert_eq!(leaders(&game, "mining").unwrap(), ["ash", "p0"]);
    game.send("p0", "player.joined", json!({ "sim": true }));
    assert_eq!(leaders(&game, "mining").unwrap(), ["ash", "p1"]);
    game.world(
        "reversal.ordered",
        json!({ "event": cause, "reason": "test" }),
    );
    assert_eq!(leaders(&game, "mining").unwrap(), ["p1", "p2"]);
    game.publish("progression.preset = 'off'");
    assert_eq!(leaders(&game, "mining").unwrap(), ["p1", "p2"]);
    assert!(leaders(&game, "farming").is_err());
}
