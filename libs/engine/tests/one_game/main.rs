//! The links between the systems, as scenarios in the pipeline that `eval` runs.
#![cfg(test)]

mod books;
mod effects;
mod follow_ups;
mod goals;
mod levels;
mod loot;
mod quests;
mod things;
mod towns;

use serde_json::{Value, json};
use tollgate_decider::Decider;
use tollgate_engine::book::COMPLETE;
use tollgate_events::Amount;
use tollgate_testkit::{Caused, Game};

const DAY: i64 = 24 * 3600;

/// The template with `more` on it, and with no goals but those of `more`, whose rewards would blur each sum.
fn complete(more: &str) -> Game {
    let mut game = Game::with(COMPLETE);
    game.publish("remove = ['goals']");
    game.publish(more);
    game
}

fn stock(game: &mut Game, item: &str, count: u32) {
    let from = json!({ "kind": "system", "owner": "test" });
    let to = json!({ "kind": "player", "owner": "ash" });
    let moves = [json!({ "from": from, "to": to, "item": item, "amount": count })];
    game.send(
        "ash",
        "transaction.requested",
        json!({ "reason": "test", "moves": moves }),
    )
    .data("transaction.applied");
}

fn held(game: &Game, item: &str) -> u64 {
    game.ash("items")[item].as_u64().unwrap_or(0)
}

fn amount(value: &Value) -> Amount {
    value.as_str().unwrap().parse().unwrap()
}

/// `ash` has the skill's top level, and these perks.
fn with_perks(game: &mut Game, skill: &str, perks: &[&str]) {
    game.train(skill, 40_000);
    game.night();
    game.wait(8 * 3600);
    for perk in perks {
        game.pick(perk);
    }
}

fn bonuses(caused: &Caused) -> Value {
    caused.receipt()["bonuses"].clone()
}

fn assert_no_faults(game: &Game) {
    let services = &game.pipeline.services;
    assert_eq!(
        [services.economy.faults(), services.towns.faults()].concat(),
        []
    );
    assert_eq!(
        services
            .follow_ups()
            .map(|raised| raised.count())
            .sum::<usize>(),
        0
    );
}
