//! Work that the gate stops teaches nothing, from edition 2.

use proptest::{prelude::*, sample::select, test_runner::RngSeed};
use serde_json::{Value, json};
use tollgate_testkit::{Caused, Game, merged};

const IRON: &str = "mine.iron_ore";

fn here() -> Value {
    json!({ "pos": { "x": 5, "y": 70, "z": 5 } })
}

fn taught(caused: &Caused) -> bool {
    caused
        .each("effort.spent", "xp")
        .iter()
        .any(Value::is_array)
}

fn miner_on_edition_1() -> Game {
    Game::on_edition_1("").hiring("ash", &["miner"])
}

#[test]
fn a_placed_block_or_an_idle_swing_costs_its_energy_and_gives_no_skill_xp() {
    let mut game = Game::working(&["miner"]);
    for (extra, energy) in [
        (json!({ "placed": true }), "268"),
        (json!({ "idle_s": 300 }), "266"),
    ] {
        let caused = game.act_with(IRON, merged(json!({ "tool": "pickaxe" }), extra));
        assert_eq!(
            caused.data("effort.spent"),
            json!({ "gauges": { "energy": energy }, "energy_cost": "2" })
        );
    }
    let honest = game.act_with(IRON, json!({ "idle_s": 299 }));
    assert_eq!(
        honest.data("effort.spent")["xp"],
        json!([{ "skill": "mining", "amount": "12" }])
    );
}

#[test]
fn the_gate_is_the_books_and_needs_no_profession() {
    let mut game = Game::with("payout.placed_blocks.pay = true\npayout.afk.after_s = 60");
    assert!(taught(&game.act_with(IRON, json!({ "placed": true }))));
    let idle = game.act_with(IRON, json!({ "idle_s": 60 }));
    assert_eq!(idle.paid_or_skipped(), "no_profession");
    assert!(!taught(&idle));
}

#[test]
fn idle_damage_trains_no_combat_skill() {
    let mut game = Game::with("progression.preset = 'realm'");
    assert!(taught(
        &game.act_with("attack.melee", json!({ "damage": 5 }))
    ));
    assert!(!taught(&game.act_with(
        "attack.melee",
        json!({ "damage": 5, "idle_s": 300 })
    )));
}

#[test]
fn edition_1_teaches_until_its_marker_and_a_players_idle_time_runs_on_across_it() {
    let mut game = miner_on_edition_1();
    assert!(taught(&game.act_with(IRON, json!({ "placed": true }))));
    for _ in 0..3 {
        game.act_with(IRON, here());
        game.wait(100);
    }
    let idle = game.act_with(IRON, here());
    assert_eq!(idle.paid_or_skipped(), "afk");
    assert!(taught(&idle));

    assert!(
        game.world("edition.began", json!({ "edition": 2 }))
            .types()
            .is_empty()
    );
    assert!(!taught(&game.wait(1).act_with(IRON, here())));
    assert!(!taught(&game.act_with(IRON, json!({ "placed": true }))));
    assert!(taught(&game.act(IRON)));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    /// The two services keep the gate's state apart, and must never disagree.
    #[test]
    fn a_miner_learns_from_exactly_the_swings_that_are_paid(
        steps in prop::collection::vec(
            (select(vec![-200, 0, 90, 150, 299, 300, 7200]), select(vec![0, 0, 0, 0, 0, 0, 0, 1, 2, 3, 4, 5])),
            40..80,
        ),
    ) {
        let mut game = Game::working(&["miner"]);
        for (seconds, kind) in steps {
            game.wait(seconds);
            let extra = match kind {
                0 => json!({}),
                1 => json!({ "dimension": "nether" }),
                2 => json!({ "placed": true }),
                3 => json!({ "pos": { "x": 5.9, "y": 70, "z": 5 } }),
                4 => {
                    game.send("ash", "player.active", json!({}));
                    continue;
                }
                _ => {
                    game.grant("ash", 1).world("clock.advanced", json!({}));
                    continue;
                }
            };
            let caused = game.act_with(IRON, merged(here(), extra));
            prop_assert_eq!(taught(&caused), caused.has("payout.issued"));
        }
    }
}

#[test]
fn ten_placed_diamonds_teach_nothing() {
    let (game, caused) = Game::from_case(include_str!(
        "../../../../tests/cases/faults/placed-blocks.jsonl"
    ));
    assert_eq!(
        caused.each("payout.skipped", "reason"),
        ["placed_block"; 10]
    );
    assert_eq!(game.state("p")["skills"]["mining"]["xp"], "0");
}
