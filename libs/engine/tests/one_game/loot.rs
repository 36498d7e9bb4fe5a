//! Loot tables: their draws, their pity counts and their printed odds.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use tollgate_decider::Dice;
use tollgate_engine::{
    book::{Book, COMPLETE},
    calc::{Snapshot, calculate},
};
use tollgate_events::Id;
use tollgate_testkit::{Game, overlay};

use crate::{amount, complete};

const CHEST: &str = "
shop.chest = { effect = 'loot', loot = 'chest', price = 1 }
[loot.chest]
pity = 10
entries.dust.weight = 70
entries.purse = { weight = 25, reward.coins = 2 }
entries.never.weight = 0
entries.nugget = { weight = 4, rare = true, reward.items.nugget = 1 }
entries.shard = { weight = 1, rare = true, reward.items.rift_shard = 1 }
";

fn odds(book: &Book, table: &str) -> Vec<Value> {
    let arguments = BTreeMap::from([("table".into(), table.into())]);
    let answer = json!(calculate(book, "loot", &arguments, Snapshot::default()).unwrap());
    answer["entries"].as_array().unwrap().clone()
}

/// Each entry is drawn within four standard deviations of its printed odds.
#[track_caller]
fn assert_matches(odds: &[Value], counts: &BTreeMap<String, i128>) {
    let draws: i128 = counts.values().sum();
    for entry in odds {
        let chance = amount(&entry["overall"]).millionths();
        let drawn = counts
            .get(entry["entry"].as_str().unwrap())
            .copied()
            .unwrap_or(0);
        let off = drawn * 1_000_000 - chance * draws;
        assert!(
            off * off <= 16 * draws * chance * (1_000_000 - chance),
            "{drawn} of {draws} for {entry}"
        );
    }
}

#[test]
fn the_printed_odds_count_the_pity() {
    let book = Book::default().overlaid(&overlay(CHEST)).unwrap();
    let printed = odds(&book, "chest")
        .into_iter()
        .map(|entry| json!([entry["chance"], entry["overall"]]));
    // A rare one takes (1 - 0.95^10) / 0.05 = 8.025261 draws on average.
    assert_eq!(
        json!(Vec::from_iter(printed)),
        json!([
            ["0.7", "0.645027"],
            ["0.25", "0.230367"],
            ["0", "0"],
            ["0.04", "0.099685"],
            ["0.01", "0.024921"]
        ])
    );
}

#[test]
fn draws_match_the_printed_odds_over_a_large_seeded_sample() {
    let book = Book::default()
        .overlaid(&overlay(COMPLETE))
        .unwrap()
        .overlaid(&overlay(CHEST))
        .unwrap();
    let dice = Dice::new(&Id::literal("seed"));
    for (id, table) in &book.payout_rules().unwrap().loot {
        let mut counts = BTreeMap::<String, i128>::new();
        let mut misses = 0;
        for draws in 0..200_000 {
            let drawn = table.draw(id, &dice, &Id::literal("ash"), draws, misses);
            misses = drawn.misses;
            assert!(table.pity.is_none_or(|pity| misses < pity.0));
            *counts.entry(drawn.entry.to_string()).or_default() += 1;
        }
        assert_matches(&odds(&book, id), &counts);
    }
}

#[test]
fn what_players_buy_matches_the_odds_too_and_each_draw_is_paid() {
    let mut game = Game::with(CHEST);
    game.grant("ash", 5000);
    let order = |count| json!({ "item": "chest", "count": count });
    assert_eq!(game.refusal("shop.ordered", order(101)), "invalid_count");
    let mut counts = BTreeMap::<String, i128>::new();
    for _ in 0..50 {
        for entry in game
            .send("ash", "shop.ordered", order(100))
            .each("loot.drawn", "entry")
        {
            *counts.entry(entry.as_str().unwrap().into()).or_default() += 1;
        }
    }
    assert_matches(
        &odds(&Book::default().overlaid(&overlay(CHEST)).unwrap(), "chest"),
        &counts,
    );
    assert_eq!(
        json!([
            game.balance("ash"),
            game.ash("items")["nugget"],
            game.ash("loot")["chest"]["draws"]
        ]),
        json!([(2 * counts["purse"]).to_string(), counts["nugget"], 5000])
    );
}

#[test]
fn each_player_has_a_pity_count_which_goals_and_actions_share() {
    let mut game = Game::with(
        "loot.bag = { pity = 3, entries = { dust.weight = 1000000000, prize = { weight = 1, rare = true } } }
        actions.'mine.stone'.loot = 'bag'
        goals.chop = { counts.actions = ['chop.oak'], target = 1, reward.loot = 'bag' }",
    );
    game.act("mine.stone");
    game.act_as("bo", "mine.stone", json!({}));
    game.act("chop.oak");
    assert_eq!(
        [
            &game.ash("loot")["bag"]["rare_within"],
            &game.state("bo")["loot"]["bag"]["rare_within"]
        ],
        [1, 2]
    );
    let drawn = game.act("mine.stone").data("loot.drawn");
    assert_eq!(
        drawn,
        json!({ "table": "bag", "entry": "prize", "draw": 3, "misses": 0, "pity": true })
    );
}

#[test]
fn the_relic_coin_buys_a_chest() {
    let mut game = complete("shop.relic_chest.price = 1");
    assert_eq!(
        game.refusal("shop.ordered", json!({ "item": "relic_chest" })),
        "insufficient_funds"
    );
    game.grant("ash", 100_000).buy("relic_coin");
    assert_eq!(
        game.buy("relic_chest").data("loot.drawn")["table"],
        "relic_chest"
    );
    assert_eq!(game.ash("balances")["relic_coin"], "0");
}
