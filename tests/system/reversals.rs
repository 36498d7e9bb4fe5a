//! `tollgate reverse`.

use reqwest::Method;
use serde_json::{Value, json};
use tollgate_log::{Appended, Broker, INPUT_LOG, Log};

use crate::harness::{Ran, Stack, eval, history::History, json_lines, project_file, run, tollgate};

const WALLETS: &str = "SELECT owner, balance FROM balances WHERE kind = 'player' OR owner LIKE 'debt:%' ORDER BY owner";

/// `ash` mines 35 coins and passes 30 to `bo`, who spends 20.
fn laundered() -> (Stack, History) {
    let stack = Stack::up();
    let mut history = History::with_miner("ash");
    history.act("ash", "mine.iron_ore");
    history.wait(60).act("ash", "mine.gold_ore");
    history.add("bo", "player.joined", json!({}));
    history.add(
        "ash",
        "coins.transferred",
        json!({ "to": "bo", "amount": 30 }),
    );
    history.add(
        "bo",
        "coins.spent",
        json!({ "amount": 20, "reason": "hat" }),
    );
    stack.publish(&history.text());
    (stack, history)
}

#[test]
fn all_that_a_player_did_in_a_period_is_clawed_back_once_and_audits_clean() {
    let (stack, mut history) = laundered();
    let reverse = |flags: &[&str]| {
        stack.run(&[&["reverse", "--world", "w", "--reason", "macro"], flags].concat())
    };
    let period = ["--player", "ash", "--from", "2026-01-05T10:01:00Z"];
    let dry = reverse(&[&period[..], &["--dry-run"]].concat()).ok();
    assert!(
        dry.contains("player ash has paid 30 coin to player bo")
            && dry.contains("1 would be reversed"),
        "{dry}"
    );
    assert_eq!(stack.sql(WALLETS), ["ash|5", "bo|10"]);

    for said in [
        "1 reversed; 0 had been already",
        "0 reversed; 1 had been already",
    ] {
        assert!(reverse(&period).ok().contains(said));
        assert_eq!(stack.sql(WALLETS), ["ash|0", "bo|10", "debt:ash|-20"]);
    }
    let transfer = reverse(&["e5"]).ok();
    assert!(transfer.contains("player bo has paid 20 coin to system spend:hat"));
    assert_eq!(
        stack.sql(WALLETS),
        ["ash|10", "bo|0", "debt:ash|0", "debt:bo|-20"]
    );
    assert_eq!(
        stack.sql("SELECT reason, xp FROM reversals ORDER BY position"),
        ["macro|10", "macro|"]
    );
    reverse(&["e2"]).ok();
    reverse(&["e4"]).assert_fails(1, "no payout or move matches");
    stack.crash("payout");
    stack.publish(&history.wait(60).add(
        "bo",
        "coins.granted",
        json!({ "amount": 50, "reason": "quest" }),
    ));
    assert_eq!(
        stack.sql(WALLETS),
        ["ash|0", "bo|30", "debt:ash|0", "debt:bo|0"]
    );
    assert_eq!(
        stack.sql("SELECT xp, (SELECT count(*) FROM payouts) FROM player_professions"),
        ["0|2"]
    );
    assert_eq!(stack.run(&["audit", "--json"]).json()["mismatches"], 0);

    reverse(&["--key", "root"]).ok();
    assert_eq!(
        stack.sql("SELECT count(*) FROM balances WHERE balance <> 0"),
        ["0"]
    );
}

/// `tollgate reverse` with a gateway's URL and a token, and no other setting.
fn reverse_as(stack: &Stack, token: &str, flags: &[&str]) -> Ran {
    let mut command = tollgate(&["reverse", "--world", "w", "--reason", "dupe"]);
    command
        .args(flags)
        .env("TOLLGATE_URL", &stack.settings["TOLLGATE_URL"])
        .env("TOLLGATE_TOKEN", token);
    run(&mut command, "")
}

fn new_token(stack: &Stack, arguments: &str) -> String {
    let arguments = ["keys", "create", "--json"]
        .into_iter()
        .chain(arguments.split(' '));
    let key = stack.run(&Vec::from_iter(arguments)).json();
    key["token"].as_str().unwrap().into()
}

#[test]
fn a_support_key_alone_claws_a_player_back_and_nothing_that_they_bought_is_free() {
    let stack = Stack::up();
    let duper = std::fs::read_to_string(project_file("tests/cases/faults/duper.jsonl")).unwrap();
    stack.publish(&duper);
    let support = new_token(&stack, "desk --role support --world w");
    let state = |player: &str| stack.get(&format!("/v1/worlds/w/players/{player}"));

    let plan = reverse_as(&stack, &support, &["--player", "p", "--dry-run", "--json"]).json();
    let amounts = |list: &str| {
        let events = plan[list].as_array().unwrap().iter();
        Vec::from_iter(events.map(|of| of["moves"][0]["amount"].clone()))
    };
    assert_eq!(amounts("reversals"), ["150000", "200000"]);
    assert_eq!(amounts("left"), ["49500"]);
    assert_eq!(state("p")["balance"], "500");
    for said in ["2 reversed; 0 had", "0 reversed; 2 had"] {
        assert!(
            reverse_as(&stack, &support, &["--player", "p"])
                .ok()
                .contains(said)
        );
        let p = state("p");
        assert_eq!(
            json!([p["balance"], p["debt"], p["slots"][2]["locked"]]),
            json!(["0", "49500", true])
        );
    }

    // Of each kind of goods, `ash` uses one up and holds another.
    let mut history = History::new(json!({}));
    history.lines = vec![String::new(); 10];
    history.add(
        "ash",
        "coins.granted",
        json!({ "amount": 20_000, "reason": "sell" }),
    );
    let buy = |history: &mut History| {
        for item in ["cooldown_pass", "chunk_reveal_token", "relic_coin"] {
            history.add("ash", "shop.ordered", json!({ "item": item }));
        }
    };
    buy(&mut history);
    history.add(
        "ash",
        "chunks.revealed",
        json!({ "pos": { "x": 0, "z": 0 } }),
    );
    history.add(
        "ash",
        "coins.spent",
        json!({ "amount": 1, "currency": "relic_coin", "reason": "hat" }),
    );
    buy(history.wait(7200));
    history.add(
        "ash",
        "xp.granted",
        json!({ "profession": "miner", "amount": 6000 }),
    );
    history.add(
        "ash",
        "xp.granted",
        json!({ "skill": "mining", "amount": 500 }),
    );
    // Another player's wrong stamp does not use up the pass.
    history
        .wait(2 * 86_400)
        .add("bo", "player.active", json!({}));
    stack.publish(&history.text());
    reverse_as(&stack, &support, &["--player", "ash"]).ok();
    let ash = state("ash");
    assert_eq!(
        json!([
            ash["debts"],
            ash["timers"],
            ash["reveal_tokens"],
            ash["balances"]["relic_coin"]
        ]),
        json!([{ "coin": "5000" }, {}, 0, "0"])
    );
    assert_eq!(
        [
            &ash["professions"]["miner"]["xp"],
            &ash["skills"]["mining"]["xp"]
        ],
        ["0", "0"]
    );

    assert_eq!(stack.run(&["audit", "--json"]).json()["mismatches"], 0);
    let export = stack.run(&["export", "inputs", "--world", "w"]).ok();
    stack.assert_matches_eval(&export);
    // A file, unlike a pipe, is first searched for reversals.
    let file = stack.folder.path().join("export.jsonl");
    for spelling in ["reversal.", r"r\u0065versal."] {
        std::fs::write(&file, export.replace("reversal.", spelling)).unwrap();
        let evaluated = stack.run(&["eval", file.to_str().unwrap()]).ok();
        assert_eq!(json_lines(&evaluated), eval(&export, &[]));
    }

    let plan_as = |token: &str, query: &str| {
        let path = format!("/v1/worlds/w/reversals/plan{query}");
        stack.request(Method::GET, &path, token, "").0
    };
    let game = new_token(&stack, "game --role game --world w");
    let stranger = new_token(&stack, "other --role support --world main");
    assert_eq!(
        [&support, &game, &stranger].map(|token| plan_as(token, "?player=p")),
        [200, 403, 403]
    );
    assert_eq!(plan_as(&support, ""), 400);
}

#[test]
fn the_audit_finds_reversals_that_take_more_than_was_paid_in_either_edition() {
    let stack = Stack::up();
    let mut history = History::with_miner("ash");
    history.lines[0] = history.lines[0].replace(r#""seed""#, r#""edition":1,"seed""#);
    history.act("ash", "mine.iron_ore");
    history.act("ash", "mine.gold_ore");
    stack.publish(&history.text());
    let greedy = |id: &str| -> Value {
        let plan = stack.run(&["reverse", "--world", "w", id, "--dry-run", "--json"]);
        let mut of = plan.json()["reversals"][0].take();
        of["moves"][0]["amount"] = json!("500");
        of
    };
    let [first, second] = ["e2", "e3"].map(greedy);
    history.world(
        "reversal.ordered",
        json!({ "of": first, "reason": "spite" }),
    );
    history.world("edition.began", json!({ "edition": 2 }));
    stack.publish(&history.text());

    // The gateway would not store this one.
    let order = history.world(
        "reversal.ordered",
        json!({ "event": "e3", "reason": "spite" }),
    );
    let mut record: Value = serde_json::from_str(&order).unwrap();
    record["received_at"] = record["at"].clone();
    record["undoes"] = json!({ "event": "e3", "parts": [{ "of": second }] });
    stack.runtime.block_on(async {
        let url = &stack.settings["TOLLGATE_NATS_URL"];
        let broker = Broker::connect(url).await.unwrap();
        let mut log = Log::new(broker.stream(0, INPUT_LOG).await.unwrap());
        // An hour may strike in `main` and take the slot.
        loop {
            log.refresh().await.unwrap();
            while log.next().await.unwrap().is_some() {}
            let appended = log.append(format!("{record}\n").into(), Default::default());
            if appended.await.unwrap() == Appended::Stored {
                break;
            }
        }
    });
    stack.publish(&history.add("ash", "player.active", json!({})));
    let ran = stack.run(&["audit"]);
    let found = [
        "of.moves is",
        "the reversal of e3",
        "undoes.parts is",
        " 2 mismatches",
    ];
    assert!(
        ran.code == 1 && found.iter().all(|words| ran.stdout.contains(words)),
        "{ran:?}"
    );
}
