//! Days and nights through the real stack.

use nix::sys::signal::Signal;
use serde_json::json;

use crate::{
    faults::{position_of, publish_through},
    harness::{Stack, eval, history::History, run, tollgate, until},
};

#[test]
fn three_days_match_eval_though_progression_is_stopped_for_a_while() {
    let stack = Stack::up();
    let history = History::busy(9000);
    let mut stopped_at = 0;
    publish_through(&stack, &history, 6, |piece| match piece {
        1 => {
            stack.signal("progression", Signal::SIGSTOP);
            stopped_at = stack.get("/v1/status")["partitions"][0]["position"]
                .as_u64()
                .unwrap();
        }
        3 => {
            until("the town has gone on", || {
                position_of(&stack, "town") > 6000
            });
            assert!(position_of(&stack, "payout") <= stopped_at);
            stack.signal("progression", Signal::SIGCONT);
        }
        _ => {}
    });
    let reached = "SELECT (SELECT max(day_number) >= 3 FROM player_nights), (SELECT count(DISTINCT outcome) FROM player_nights),
                          EXISTS (SELECT FROM level_ups), EXISTS (SELECT FROM skipped_actions WHERE reason = 'no_energy'),
                          (SELECT sum(fine) FROM player_nights) = (SELECT balance FROM balances WHERE owner = 'fine:passed_out')";
    assert_eq!(stack.sql(reached), ["t|2|t|t|t"]);

    for mut state in eval(&history.text(), &["--state"]) {
        state["name"] = json!(null);
        assert_eq!(
            stack.get(&format!(
                "/v1/worlds/w/players/{}",
                state["player"].as_str().unwrap()
            )),
            state
        );
    }
    let board =
        "SELECT json_build_object('rank', rank, 'player', player, 'score', xp::text, 'name', name)
                 FROM skill_leaderboard WHERE skill = 'mining' ORDER BY rank";
    assert_eq!(
        stack.get("/v1/worlds/w/leaderboards/skills/mining?size=20")["entries"],
        json!(stack.sql_json(board))
    );
}

#[test]
fn a_night_for_100_000_players_settles_once_though_progression_is_killed_in_the_middle_of_it() {
    let stack = Stack::up();
    let mut history = History::new(json!({}));
    (0..100_000)
        .for_each(|player| drop(history.add(&player.to_string(), "player.joined", json!({}))));
    for player in (0..100_000).step_by(100) {
        history.add(
            &player.to_string(),
            "coins.granted",
            json!({ "amount": 50, "reason": "test" }),
        );
    }
    stack.publish(&history.text());

    let messages = || {
        stack.runtime.block_on(async {
            let stream = crate::faults::jetstream(&stack)
                .await
                .get_stream("TOLLGATE_0_PROGRESSION")
                .await
                .unwrap();
            stream.cached_info().state.messages
        })
    };
    let before = messages();
    let morning = history.wait(16 * 3600).world("clock.advanced", json!({}));
    assert_eq!(stack.post(&morning).0, 200);
    // It only runs in short bursts, so that it is caught between two parts however fast the machine is.
    until("a part of the night is stored", || {
        stack.signal("progression", Signal::SIGCONT);
        std::thread::sleep(std::time::Duration::from_millis(15));
        stack.signal("progression", Signal::SIGSTOP);
        messages() > before + 1
    });
    assert_eq!(stack.sql("SELECT count(*) FROM player_nights"), ["0"]);
    stack.crash("progression");
    stack.publish(&morning);
    let totals =
        "SELECT count(*), count(DISTINCT player), sum(fine), sum(energy) FROM player_nights";
    assert_eq!(stack.sql(totals), ["100000|100000|5000|13500000"]);
    assert_eq!(
        stack.sql("SELECT sum(energy) FROM player_energy"),
        ["13500000"]
    );
    stack.assert_ledger_adds_up();
}

#[test]
fn the_realm_is_projected_and_calc_answers_for_a_player_or_with_no_server() {
    let stack = Stack::up();
    let mut history = History::new(json!({ "progression": { "preset": "realm" } }));
    history.add(
        "ash",
        "xp.granted",
        json!({ "skill": "mining", "amount": 1623 }),
    );
    history.act("ash", "mine.iron_ore");
    history.add(
        "ash",
        "profile.imported",
        json!({ "source": "manual", "skills": { "mining": 30 } }),
    );
    history.add("ash", "perk.selected", json!({ "perk": "none" }));
    history.add(
        "ash",
        "achievement.completed",
        json!({ "achievement": "hard_worker_1" }),
    );
    history.world(
        "rules.published",
        json!({ "rules": { "progression": { "presets": { "realm": { "sleep_points": { "max": 3 } } } } } }),
    );
    stack.publish(&history.text());
    stack.assert_matches_eval(&history.text());
    assert_eq!(
        stack.sql("SELECT request, reason FROM refusals"),
        ["perk.selected|unknown_perk"]
    );

    let question = ["calc", "mining_ticks", "ore=iron_ore", "pickaxe=iron"];
    let ask = |more: &[&str]| {
        run(
            stack
                .command(&question)
                .args(["--world", "w", "--json"])
                .args(more),
            "",
        )
    };
    assert_eq!(
        [
            &ask(&["player=ash"]).json()["ticks"],
            &ask(&["player=ash", "from=imported"]).json()["ticks"]
        ],
        [18, 8]
    );
    ask(&[]).assert_fails(2, "give it as `mining=LEVEL`");
    assert_eq!(stack.get("/v1/worlds/w/calc/hit_chance")["known"], false);
    let offline = run(tollgate(&question).arg("mining=30"), "").ok();
    assert_eq!(offline, "unlocked at: 10\nticks: 8\nauthority: house\n");
}
