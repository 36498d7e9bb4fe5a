//! Acting from the console and the command line, the staff log, and keys.

mod browsing;
mod commands;
mod forms;
mod keys;
mod staff_log;

use reqwest::Method;
use serde_json::{Value, json};

use crate::{
    console::Answer,
    harness::{Ran, Stack, history::History, run, tollgate, until_some},
};

const MARKUP: &str = r#"<img src=x onerror="alert(1)">"#;

/// `e1` grants `dup` 900. `dup` passes 800 to `mule`, who pays `smith` 100 for ore at its usual price.
fn world(rules: Value) -> (Stack, History) {
    let stack = Stack::up();
    let mut book = json!({ "items": { "ore": { "buy": 10, "sell": 10 } } });
    book.as_object_mut()
        .unwrap()
        .extend(rules.as_object().unwrap().clone());
    let mut history = History::new(book);
    history.add(
        "dup",
        "coins.granted",
        json!({ "amount": 900, "reason": "quest" }),
    );
    for player in ["ash", "mule", "smith"] {
        history.add(player, "player.joined", json!({}));
    }
    history.add(
        "dup",
        "coins.transferred",
        json!({ "to": "mule", "amount": 800 }),
    );
    let [mule, smith] = ["mule", "smith"].map(|owner| json!({ "kind": "player", "owner": owner }));
    let mine = json!({ "kind": "system", "owner": "mine" });
    let found = json!([{ "from": mine, "to": smith, "item": "ore", "amount": 10 }]);
    history.add(
        "smith",
        "transaction.requested",
        json!({ "reason": "mine", "moves": found }),
    );
    let sold = json!([
        { "from": smith, "to": mule, "item": "ore", "amount": 10 },
        { "from": mule, "to": smith, "amount": 100 },
    ]);
    history.add(
        "mule",
        "transaction.requested",
        json!({ "reason": "trade", "moves": sold }),
    );
    stack.publish(&history.text());
    (stack, history)
}

/// `arguments` are those of `keys create`, with spaces between.
fn new_token(stack: &Stack, arguments: &str) -> String {
    let arguments = Vec::from_iter(["keys", "create"].into_iter().chain(arguments.split(' ')));
    stack.run(&arguments).ok().trim().into()
}

/// A command in the world `w`, with a gateway's URL and a token, and no other setting.
fn run_as(stack: &Stack, token: &str, line: &str) -> Ran {
    let mut command = tollgate(&Vec::from_iter(line.split(' ').chain(["--world", "w"])));
    command
        .env("TOLLGATE_URL", &stack.settings["TOLLGATE_URL"])
        .env("TOLLGATE_TOKEN", token);
    run(&mut command, "")
}

fn balances<const N: usize>(stack: &Stack, players: [&str; N]) -> [Value; N] {
    players.map(|player| stack.get(&format!("/v1/worlds/w/players/{player}"))["balance"].take())
}

/// The page, once it no longer waits for the gateway.
fn settled(stack: &Stack, token: &str, path: &str) -> Answer {
    until_some("the page has its result", || {
        Some(stack.ask_as(token, Method::GET, path, ""))
            .filter(|page| !page.body.contains("data-refresh"))
    })
}

/// Sends a form as a browser would, and gives the page that it ends at.
fn submit(stack: &Stack, token: &str, path: &str, form: &str) -> Answer {
    let answer = stack.ask_as(token, Method::POST, path, form);
    if answer.status == 303 {
        settled(stack, token, answer.header("location"))
    } else {
        answer
    }
}

#[track_caller]
fn assert_shows(page: &Answer, parts: &[&str]) {
    for part in parts {
        assert!(page.body.contains(part), "no {part} in {}", page.body);
    }
}

#[track_caller]
fn between<'a>(page: &'a Answer, start: &str, end: &str) -> &'a str {
    assert_shows(page, &[start]);
    page.body
        .split_once(start)
        .unwrap()
        .1
        .split_once(end)
        .unwrap()
        .0
}
