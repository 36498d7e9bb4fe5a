//! How play reaches the log makes no difference to its pay.

use std::collections::{BTreeMap, VecDeque};

use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};
use serde_json::{Value, json};
use tollgate_engine::Output;
use tollgate_protocol::answer::Verdict;
use tollgate_testkit::{Game, HOUR, event, merged};

const PLAYERS: [&str; 3] = ["ash", "bo", "cy"];
const ACTIONS: [&str; 6] = [
    "mine.iron_ore",
    "mine.iron_ore",
    "mine.stone",
    "mine.gold_ore",
    "fish.cod",
    "chop.oak",
];
/// Short windows and low thresholds, so that a little play reaches every step that has a memory.
const RULES: &str = "
    payout.afk = { after_s = 40, stationary_after_s = 80 }
    payout.diminishing.levels = [{ from = 4, factor = 0.5 }]
    payout.hoarding.from = 12
    payout.traits.points_per_step = 20
    payout.caps.daily = 2500
    ranks.journeyman.xp = 200
    shop.booster.duration_s = 600
    progression.preset = 'guild'";

/// One action: its player, the seconds since their last, its id and its block.
type Step = (usize, i64, &'static str, i64);

/// One request: whose actions it holds, how many, the server that sends it, and whether it is sent again later.
type Piece = (usize, usize, &'static str, bool);

/// The requests come first, and some take effect only later.
fn world() -> Game {
    let mut game = Game::with(RULES);
    for player in PLAYERS {
        game = game.hiring(player, &["miner", "fisher"]);
        game.grant(player, 10_000);
    }
    game.at(100).buy_booster(2);
    game.at(400)
        .world("rush.started", json!({ "duration_s": 200 }));
    game.at(0);
    game
}

/// Each player's actions, in their order.
fn play(game: &Game, steps: &[Step]) -> [VecDeque<Value>; 3] {
    let mut times = [game.now; 3];
    let mut actions: [VecDeque<Value>; 3] = Default::default();
    for (number, (player, wait_s, action, x)) in steps.iter().enumerate() {
        times[*player] = times[*player].plus_s(*wait_s);
        actions[*player].push_back(json!({
            "id": format!("a{number}"), "world": "w", "type": "action.performed",
            "at": times[*player], "player": PLAYERS[*player],
            "data": { "action": action, "pos": { "x": x, "y": player, "z": 0 } },
        }));
    }
    actions
}

/// Adds what each action caused to `results`, by its id.
fn send(
    game: &mut Game,
    actions: &[Value],
    verdict: &Verdict,
    results: &mut BTreeMap<String, Vec<Value>>,
) {
    let mut outputs = Vec::<Output>::new();
    let verdicts = game
        .pipeline
        .submit_all(actions.iter().map(event), &mut outputs)
        .unwrap();
    assert!(
        verdicts.iter().all(|found| found == verdict),
        "{verdicts:?}"
    );
    for output in outputs.iter().map(|output| json!(output)) {
        let caused = results.entry(output["cause"].to_string()).or_default();
        caused.push(json!([output["type"], output["at"], output["data"]]));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 16, rng_seed: RngSeed::Fixed(19), failure_persistence: None, ..Default::default() })]

    #[test]
    fn play_that_comes_late_in_pieces_twice_and_through_several_servers_is_paid_the_same(
        steps in vec(
            (0..3_usize, select(vec![0, 1, 3, 3, 9, 9, 12, 12, 39, 70]), select(&ACTIONS[..]), select(vec![0, 0, 0, 1, 1, 1, 2, 2, 3, 3, 3, 17])),
            200..400,
        ),
        pieces in vec((0..3_usize, 1..30_usize, select(vec!["eu", "us", "lobby"]), any::<bool>()), 10..40),
    ) {
        let mut on_time = world();
        let mut in_order: Vec<_> = play(&on_time, &steps).into_iter().flatten().collect();
        in_order.sort_by_key(|action| event(action).at);
        let mut expected = BTreeMap::new();
        send(&mut on_time, &in_order, &Verdict::Accepted, &mut expected);

        let mut late = world();
        let mut waiting = play(&late, &steps);
        let mut results = BTreeMap::new();
        let mut retries = Vec::new();
        let the_rest = (0..3).map(|player| -> Piece { (player, steps.len(), "eu", true) });
        for (number, (player, count, server, is_retried)) in (0..).zip(pieces.into_iter().chain(the_rest)) {
            // Meanwhile the player has moved on, and early in the delivery so has the clock.
            late.at(3 * HOUR + number);
            late.submit(json!({ "type": "player.joined", "player": PLAYERS[player], "server": "hub" })).unwrap();
            if number == 3 {
                late.world("clock.advanced", json!({}));
            }
            let count = count.min(waiting[player].len());
            let piece = waiting[player].drain(..count).map(|action| merged(action, json!({ "server": server })));
            let piece: Vec<_> = piece.collect();
            send(&mut late, &piece, &Verdict::Accepted, &mut results);
            send(&mut late, &std::mem::take(&mut retries), &Verdict::Duplicate, &mut results);
            if is_retried {
                retries = piece;
            }
        }

        prop_assert_eq!(results.len(), steps.len());
        for (id, caused) in &expected {
            prop_assert_eq!(&results[id], caused, "{}", id);
        }
        for player in PLAYERS {
            for field in ["balance", "professions", "skills"] {
                prop_assert_eq!(&late.state(player)[field], &on_time.state(player)[field]);
            }
        }
    }
}
