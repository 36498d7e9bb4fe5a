//! Inputs with very many results, as feeds and `wait` give them.

use futures_util::future::join_all;
use reqwest::Method;
use serde_json::{Value, json};
use tollgate_client::{Feed, Gateway};

use super::grant;
use crate::harness::{Stack, eval, history::History};

const PLAYERS: usize = 10_000;
const EMPLOYEES: usize = 2300;

async fn open(stack: &Stack, parameters: &[(&str, &str)]) -> Feed {
    let gateway = Gateway::new(
        &stack.settings["TOLLGATE_URL"],
        &stack.settings["TOLLGATE_TOKEN"],
    );
    let parameters = [parameters, &[("follow", "false")]].concat();
    gateway.unwrap().feed("w", &parameters).await.unwrap()
}

/// The next events of a feed, and its id after them.
fn read(stack: &Stack, parameters: &[(&str, &str)], count: usize) -> (Vec<Value>, String) {
    stack.runtime.block_on(async {
        let mut feed = open(stack, parameters).await;
        let mut events = Vec::new();
        while events.len() < count
            && let Some(event) = feed.next().await.unwrap()
        {
            events.push(serde_json::from_str(&event).unwrap());
        }
        (events, feed.last_id().unwrap().into())
    })
}

fn wait(stack: &Stack, event: &str) -> Value {
    let token = &stack.settings["TOLLGATE_TOKEN"];
    loop {
        let (status, mut reply) = stack.request(Method::POST, "/v1/events?wait=true", token, event);
        if reply["reason"] != "in_progress" {
            assert_eq!(status, 200, "{reply}");
            return reply["results"][0].take();
        }
    }
}

/// The most memory that the gateway has had, where the system tells.
fn peak_mb(stack: &Stack) -> u64 {
    if !cfg!(target_os = "linux") {
        return 0;
    }
    let status = std::fs::read_to_string(format!("/proc/{}/status", stack.pid("gateway").unwrap()));
    let status = status.unwrap();
    let line = status
        .lines()
        .find(|line| line.starts_with("VmHWM:"))
        .unwrap();
    line.split_whitespace()
        .nth(1)
        .unwrap()
        .parse::<u64>()
        .unwrap()
        / 1000
}

#[test]
fn feeds_resume_inside_a_large_night_and_forty_of_them_share_it() {
    let stack = Stack::up();
    let mut history = History::new(json!({}));
    for player in 0..PLAYERS {
        history.add(&format!("p{player}"), "player.joined", json!({}));
    }
    stack.publish(&history.text());
    let (mut events, evening) = read(&stack, &[("from", "start")], usize::MAX);
    stack.publish(&history.wait(86_400).world("clock.advanced", json!({})));
    // A new process, with nothing at hand and no peak behind it.
    stack.crash("gateway");
    stack.publish(&grant("elsewhere"));

    let before = peak_mb(&stack);
    let last_player = format!("p{}", PLAYERS - 1);
    let of_last_player = stack.runtime.block_on(join_all((0..40).map(async |_| {
        let mut feed = open(&stack, &[("from", &evening), ("player", &last_player)]).await;
        feed.next().await.unwrap().unwrap()
    })));
    assert!(
        of_last_player
            .iter()
            .all(|event| event.contains(&last_player))
    );
    let growth = peak_mb(&stack) - before;
    assert!(growth < 60, "the feeds took {growth} MB");

    let expected = eval(&history.text(), &[]);
    let mut id = evening;
    while events.len() < expected.len() {
        let (more, last_id) = read(&stack, &[("from", &id)], 3001);
        assert!(!more.is_empty());
        events.extend(more);
        id = last_id;
    }
    assert!(events == expected);
}

#[test]
fn a_payroll_with_a_large_meta_is_whole_on_the_feed_and_in_its_reply() {
    let stack = Stack::up();
    let mut history = History::owing_wages(EMPLOYEES);
    stack.publish(&history.text());
    let (_, payday) = read(&stack, &[], usize::MAX);
    let meta = json!({ "note": "n".repeat(15_000) });
    let payroll = history
        .push(json!({ "type": "payroll.requested", "meta": meta, "data": { "company": "deep" } }));

    let result = wait(&stack, &payroll);
    assert_eq!(result["outcome"], "applied");
    let (events, _) = read(&stack, &[("from", &payday)], usize::MAX);
    let payslips = events
        .iter()
        .filter(|event| event["type"] == "payslip.issued");
    assert_eq!(payslips.count(), EMPLOYEES);
    assert!(result["events"] == json!(events));
}

#[test]
fn wait_gives_all_the_strikes_of_a_long_jump_and_none_of_the_next() {
    let stack = Stack::up();
    let mut history = History::new(json!({}));
    for player in 0..100 {
        history.add(&format!("p{player}"), "player.joined", json!({}));
    }
    stack.publish(&history.text());
    let jump = history.wait(40 * 86_400).world("clock.advanced", json!({}));
    let first = std::thread::scope(|scope| {
        let jumping = scope.spawn(|| wait(&stack, &jump));
        for id in (0..).take_while(|_| !jumping.is_finished()) {
            assert_eq!(wait(&stack, &grant(&id.to_string()))["outcome"], "applied");
        }
        jumping.join().unwrap()
    });
    stack.publish(&history.wait(86_400).world("clock.advanced", json!({})));
    let mut expected = eval(&history.text(), &[]);
    expected.retain(|event| event["cause"] == first["id"]);
    assert!(expected.len() > 40 * 26 && first["events"] == json!(expected));
    assert!(wait(&stack, &jump)["events"] == first["events"]);
}
