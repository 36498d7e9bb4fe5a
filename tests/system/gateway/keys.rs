//! `tollgate keys`, daily caps, and where secrets must not show.

use std::{fs, process::Command};

use serde_json::{Value, json};

use super::{event, grant};
use crate::harness::{Stack, all_text_in, run, tollgate};

#[test]
fn grants_stop_at_the_daily_cap_through_retries_and_restarts() {
    let stack = Stack::with_worlds(&["w", "v"]);
    let token = stack.new_token(
        "lobby --role game --world w --world v --grant quest --grant sale --daily-cap 100",
    );
    let first = grant("w", "60", "quest");
    let mut backdated = grant("w", "1", "quest");
    backdated["at"] = json!("2025-01-01T00:00:00Z");
    let batch = [
        first.clone(),
        first.clone(),
        grant("w", "40.000001", "sale"),
        grant("w", "1", "gift"),
        grant("w", "40", "sale"),
    ];
    let before = stack.send_as(&token, &batch);
    stack.crash("gateway");
    stack.publish(&grant("w", "5000", "gift").to_string());
    let after = stack.send_as(&token, &[first, backdated, grant("v", "100", "quest")]);
    assert_eq!(
        json!([
            before,
            after,
            stack.get("/v1/worlds/w/players/ash")["balance"]
        ]),
        json!([
            [
                "accepted",
                "duplicate",
                "over_daily_cap",
                "forbidden",
                "accepted"
            ],
            ["duplicate", "over_daily_cap", "accepted"],
            "5100",
        ]),
    );
}

#[test]
fn supports_refunds_and_the_reversals_that_pay_share_one_cap() {
    let stack = Stack::with_worlds(&["w"]);
    let token = stack.new_token("desk --role support --world w --daily-cap 100");
    let spend = |amount: u32, currency: &str| {
        event(
            "w",
            "coins.spent",
            json!({ "amount": amount, "currency": currency, "reason": "hats" }),
        )
    };
    let relics = json!({ "amount": 9, "currency": "relic_coin", "reason": "store" });
    let history = [
        grant("w", "5000", "quest"),
        spend(31, "coin"),
        spend(30, "coin"),
        event("w", "coins.granted", relics),
        spend(5, "relic_coin"),
    ];
    stack.publish(&json!(history).to_string());
    let reversal = |place: usize| {
        event(
            "w",
            "reversal.ordered",
            json!({ "event": history[place]["id"], "reason": "asked" }),
        )
    };
    let events = [
        grant("w", "70", "refund"),
        reversal(1),
        reversal(2),
        reversal(0),
        reversal(4),
        grant("w", "1", "refund"),
        // The key has since taken more than this from the same player.
        reversal(1),
    ];
    let over = "over_daily_cap";
    let taken = "accepted";
    let relics_token =
        stack.new_token("relics --role support --world w --daily-cap-in relic_coin 5");
    assert_eq!(
        json!([
            stack.send_as(&token, &events),
            stack.send_as(&relics_token, &[reversal(1), reversal(4)])
        ]),
        json!([
            [taken, over, taken, taken, over, over, taken],
            [over, taken]
        ]),
    );
}

#[test]
fn a_game_creates_worlds_under_its_prefix_with_the_keys_rules() {
    let stack = Stack::up();
    let rules = stack.folder.path().join("rules.toml");
    fs::write(&rules, "[payout.tax]\nrate = 0.25\n").unwrap();
    let token = stack.new_token(&format!(
        "saves --role game --create-prefix save- --create-rules {}",
        rules.display()
    ));
    let creation = event("save-1", "world.created", json!({ "seed": 3 }));
    let events = [
        creation.clone(),
        creation,
        event("save-1", "player.joined", json!({})),
        event("save-1", "rules.published", json!({ "rules": {} })),
        event("save-2", "world.created", json!({ "rules": {} })),
        event("saved", "world.created", json!({})),
    ];
    assert_eq!(
        stack.send_as(&token, &events),
        [
            "accepted",
            "duplicate",
            "accepted",
            "forbidden",
            "forbidden",
            "forbidden"
        ]
    );
    assert_eq!(
        stack.get("/v1/worlds/save-1/rules")["rules"]["payout"]["tax"]["rate"],
        "0.25"
    );
}

#[test]
fn a_key_outlives_a_rebuild_and_a_restart_until_it_is_revoked() {
    let mut stack = Stack::with_worlds(&["w"]);
    let token = stack
        .run(&["keys", "create", "lobby", "--role", "game", "--world", "w"])
        .ok()
        .trim()
        .to_owned();
    let send = |stack: &Stack, token: &str| {
        stack.send_as(token, &[event("w", "player.active", json!({}))])
    };
    stack.run(&["rebuild"]).ok();
    stack.up = None;
    stack.start(&[]);
    assert_eq!(send(&stack, &token), ["accepted"]);
    assert!(
        stack
            .run(&["keys", "list"])
            .ok()
            .lines()
            .any(|line| line.contains("lobby") && line.contains("game"))
    );
    stack
        .run(&["keys", "create", "lobby", "--role", "admin", "--all-worlds"])
        .assert_fails(2, "already");
    stack
        .run(&["keys", "create", "Lobby", "--role", "game", "--world", "w"])
        .assert_fails(2, "a-z");
    stack
        .run(&["keys", "revoke", "loby"])
        .assert_fails(1, "did you mean `lobby`?");
    stack
        .run(&["keys", "revoke", "root"])
        .assert_fails(2, "TOLLGATE_TOKEN");

    stack.run(&["keys", "revoke", "lobby"]).ok();
    assert_eq!(send(&stack, &token), ["unauthorized"]);
    let successor = stack.new_token("lobby --role game --world w");
    assert_eq!(
        [send(&stack, &token), send(&stack, &successor)],
        [["unauthorized"], ["accepted"]]
    );
}

#[test]
fn no_secret_shows_in_a_log_a_process_list_or_the_streams() {
    let mut stack = Stack::down();
    stack.start_as(
        tollgate(&[])
            .args(stack.up_arguments())
            .env("TOLLGATE_LOG", "debug,async_nats=trace"),
    );
    let token = stack.new_token("lobby --role game --world main --nats");
    stack.send_as(&token, &[event("main", "player.active", json!({}))]);
    stack.crash("nats");
    stack.publish(&event("main", "player.active", json!({})).to_string());

    let secrets: Value =
        serde_json::from_slice(&fs::read(stack.data().join("secrets.json")).unwrap()).unwrap();
    let mut shown =
        stack.log() + &run(Command::new("ps").args(["-A", "-ww", "-o", "args"]), "").ok();
    shown += &stack.run(&["keys", "list", "--json"]).ok();
    shown += &stack.run(&["keys", "nats-config"]).ok();
    shown += &all_text_in(&stack.data().join("logs"));
    shown += &all_text_in(&stack.data().join("nats/jetstream"));
    for url in ["TOLLGATE_NATS_URL", "TOLLGATE_DATABASE_URL"] {
        let broken = stack.settings[url].replace("127.0.0.1", "127.0.0.1:x");
        shown += &run(stack.command(&["rebuild"]).env(url, broken), "").stderr;
    }
    assert!(shown.contains("serve gateway") && shown.contains("key.issued"));
    for secret in secrets
        .as_object()
        .unwrap()
        .values()
        .filter_map(Value::as_str)
        .chain([token.as_str()])
    {
        assert!(!shown.contains(secret));
    }
    assert!(!all_text_in(&stack.data().join("nats")).contains(&token));
}
