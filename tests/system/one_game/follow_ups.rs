//! Follow-ups in exports, forks, what-if and the audit.

use reqwest::Method;
use serde_json::{Value, json};

use super::{complete, until_quiet};
use crate::{
    harness::{Stack, eval, history::History, json_lines, run},
    saves::assert_same,
};

/// Sent as one request, so that the gateway stores each follow-up later than `eval` would put it.
fn late_meal_and_death() -> History {
    let mut history =
        complete(json!({ "progression": { "presets": { "valley": { "energy": { "max": 4 } } } } }));
    history.world("town.founded", json!({ "town": "oak" }));
    history.add("ash", "town.joined", json!({ "town": "oak" }));
    history.add(
        "ash",
        "profession.selected",
        json!({ "profession": "miner" }),
    );
    history.add(
        "ash",
        "coins.granted",
        json!({ "amount": 1000, "reason": "start" }),
    );
    history.add("ash", "shop.ordered", json!({ "item": "bread" }));
    for x in 0..3 {
        if x == 2 {
            history.add("ash", "food.consumed", json!({ "item": "bread" }));
        }
        let swing = json!({ "action": "mine.stone", "tool": "pickaxe", "pos": { "x": x, "z": 0 } });
        history.add("ash", "action.performed", swing);
    }
    history
        .wait(4 * 24 * 3600)
        .world("clock.advanced", json!({}));
    history.act("ash", "mine.iron_ore");
    history
}

fn results(events: Vec<Value>) -> Vec<Value> {
    let is_a_result =
        |event: &Value| event["type"] != "follow_up.arrived" && event["player"] == "ash";
    let mut results = Vec::from_iter(events.into_iter().filter(is_a_result));
    // The town's events reach the feed in their own time.
    results.sort_by_key(|event| event["id"].to_string());
    results
}

fn skips(stack: &Stack, world: &str) -> Vec<String> {
    stack.sql(&format!(
        "SELECT reason FROM skipped_actions WHERE world = '{world}' ORDER BY position"
    ))
}

#[test]
fn each_keeps_its_recorded_place_in_an_export_a_fork_and_a_what_if() {
    let stack = Stack::up();
    let mut history = late_meal_and_death();
    // So that the death is stored only after all of these.
    stack.without("town", || assert_eq!(stack.post(&history.text()).0, 200));
    until_quiet(&stack);
    stack.publish(&history.act("ash", "mine.gold_ore"));
    assert_eq!(skips(&stack, "w"), ["no_energy", "resident_dead"]);
    let in_eval = eval(&history.text(), &[])
        .into_iter()
        .filter(|event| event["type"] == "payout.skipped");
    assert_eq!(
        Vec::from_iter(in_eval.map(|event| event["data"]["reason"].clone())),
        ["resident_dead"; 2]
    );

    let recorded = results(stack.whole_feed("w"));
    let export = stack.run(&["export", "inputs", "--world", "w"]).ok();
    assert_same(&results(eval(&export, &[])), &recorded);
    // In two requests, with time between them for a gateway to add what the first raised.
    let other = Stack::up();
    let lines = Vec::from_iter(export.split_inclusive('\n'));
    let meal = lines
        .iter()
        .position(|line| line.contains("food.consumed"))
        .unwrap();
    other.publish(&lines[..=meal].concat());
    assert_eq!(
        other.run(&["audit", "--logs-only", "--json"]).json()["follow_ups_to_come"],
        1
    );
    other.publish(&export);
    assert_same(&results(other.whole_feed("w")), &recorded);
    other.assert_audits_clean();

    stack.run(&["fork", "--world", "w", "--into", "save"]).ok();
    let state = |world| {
        let state = stack.get(&format!("/v1/worlds/{world}/players/ash"));
        json!(["balance", "energy", "standing", "items", "goals"].map(|key| &state[key]))
    };
    assert_eq!(state("save"), state("w"));
    until_quiet(&stack);

    let paid = |overlay| {
        let report = run(
            &mut stack.command(&["whatif", "--json", "--world", "w", "--rules", "-"]),
            overlay,
        )
        .json();
        (report["paid_actual"].clone(), report["whatif"][0].clone())
    };
    let (actual, same) = paid("town.combat.ap = 0");
    assert_eq!(same["paid"], actual);
    // The death never arises, and so the last action is paid. A goal that is new has its follow-ups at once.
    let overlay = "town.vitals.hourly = false\ntown.toll = { hunger = 0, thirst = 0 }
        goals.night = { counts.event = 'night.tallied', target = 1, reward.coins = 77 }";
    let (_, spared) = paid(overlay);
    assert_ne!(spared["paid"], actual);
    assert_eq!(spared["faucets"]["goal:night (coin)"], "77", "{spared}");
    stack.assert_audits_clean();

    let mut forged = json_lines(&export)
        .into_iter()
        .find(|event| event["type"] == "follow_up.arrived")
        .unwrap();
    forged["id"] = json!("forged");
    stack.publish(&forged.to_string());
    let audit = stack.run(&["audit", "--logs-only"]);
    assert!(
        audit
            .stdout
            .contains("the follow-up `forged` is not one that it raised"),
        "{audit:?}"
    );
}

#[test]
fn a_request_that_waits_gets_what_its_follow_ups_caused_and_so_does_its_retry() {
    let stack = Stack::up();
    let goal = json!({ "counts": { "actions": ["mine.stone"] }, "target": 1, "reward": { "skill_xp": { "melee": 109 } } });
    let mut history = complete(json!({ "goals": { "first": goal } }));
    history.add(
        "ash",
        "coins.granted",
        json!({ "amount": 1000, "reason": "start" }),
    );
    history.add("ash", "shop.ordered", json!({ "item": "bread" }));
    stack.publish(&history.text());
    let send = |line: &str| {
        let token = &stack.settings["TOLLGATE_TOKEN"];
        let (status, reply) = stack.request(Method::POST, "/v1/events?wait=true", token, line);
        assert_eq!(status, 200, "{reply}");
        let events = reply["results"][0]["events"].as_array().unwrap();
        (
            reply["results"][0]["outcome"].clone(),
            events.last().unwrap()["type"].clone(),
        )
    };

    let swing = history.act("ash", "mine.stone");
    let while_away = stack.without("town", || send(&swing));
    assert_eq!(while_away, (json!("skipped"), json!("level.reached")));
    let meal = history.add("ash", "food.consumed", json!({ "item": "bread" }));
    for _ in 0..2 {
        assert_eq!(send(&meal), (json!("applied"), json!("meal.eaten")));
    }
    let homeless = history.add("ash", "items.donated", json!({ "item": "stone" }));
    assert_eq!(send(&homeless), (json!("applied"), json!("goods.moved")));
    assert_eq!(stack.get("/v1/worlds/w/players/ash")["items"]["stone"], 1);

    history.world("town.founded", json!({ "town": "oak" }));
    history.add("ash", "town.joined", json!({ "town": "oak" }));
    history.add("ash", "resident.moved", json!({ "to": { "q": 1, "r": 0 } }));
    stack.publish(&history.text());
    let key = stack
        .run(&["keys", "create", "leaked", "--role", "game", "--world", "w"])
        .ok();
    let search = history.add("ash", "tile.searched", json!({}));
    let balance = || stack.get("/v1/worlds/w/players/ash")["balance"].clone();
    let before = balance();
    assert_eq!(
        stack
            .request(Method::POST, "/v1/events?wait=true", key.trim(), &search)
            .0,
        200
    );
    assert_ne!(balance(), before);
    stack
        .run(&[
            "reverse", "--world", "w", "--key", "leaked", "--reason", "leak",
        ])
        .ok();
    assert_eq!(balance(), before);

    // A clock's are waited for too, or the dead would be paid for what a game sends next.
    let jump = history
        .wait(3 * 24 * 3600)
        .world("clock.advanced", json!({}));
    assert_eq!(send(&jump).1, "standing.changed");

    // Waiting must not store one that an export is to supply.
    stack.publish(&history.world("follow_ups.supplied", json!({ "supplied": true })));
    let held = history.add("ash", "items.donated", json!({ "item": "stone" }));
    assert_eq!(send(&held), (json!("applied"), json!("follow_up.raised")));
    assert_eq!(
        stack.run(&["audit", "--logs-only", "--json"]).json()["follow_ups_to_come"],
        1
    );
}
