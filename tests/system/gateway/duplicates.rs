//! The index of old ids on a real broker, with a window so small that nearly every id is in it.

use serde_json::{Value, json};
use tollgate_events::Amount;

use super::{event, grant, verdicts};
use crate::{
    faults::jetstream,
    harness::{Stack, eval, tollgate, until},
};

const INDEX: &str = "TOLLGATE_IDS";

fn swing(number: usize) -> Value {
    let data =
        json!({ "action": "mine.iron_ore", "pos": { "x": number * 16, "z": 0 }, "zone": "normal" });
    event("w", "action.performed", data)
}

fn reversal(of: &Value) -> Value {
    event(
        "w",
        "reversal.ordered",
        json!({ "event": of["id"], "reason": "chargeback" }),
    )
}

#[test]
fn old_ids_are_looked_up_and_a_lost_or_damaged_index_is_made_again() {
    let mut stack = Stack::down();
    stack.start_as(
        tollgate(&[])
            .args(stack.up_arguments())
            .env("TOLLGATE_RECENT_IDS", "160"),
    );
    let send = |events: &[Value]| verdicts(&stack.post(&json!(events).to_string()).1);
    let order = grant("w", "500", "store");
    let mut events = vec![
        event("w", "world.created", json!({})),
        event("w", "profession.selected", json!({ "profession": "miner" })),
        order.clone(),
    ];
    // The game's clock stands still, so each action is at its player's horizon.
    events.extend((0..300).map(swing));
    events.extend((0..60).map(|_| grant("w", "1", "quest")));
    for request in events.chunks(50) {
        assert_eq!(send(request), vec!["accepted"; request.len()]);
    }
    let balance = || stack.get("/v1/worlds/w/players/ash")["balance"].clone();
    let paid = balance();
    let mut late_order = order.clone();
    late_order["at"] = json!("2026-02-05T10:00:00Z");
    events.push(late_order);
    let are_all_duplicates = || assert_eq!(send(&events), vec!["duplicate"; events.len()]);
    are_all_duplicates();

    let jetstream = stack.runtime.block_on(jetstream(&stack));
    let has_first_slice = || {
        let last_page = async {
            let index = jetstream.get_stream(INDEX).await.ok()?;
            index
                .get_last_raw_message_by_subject("tollgate.ids.0.pages.1.63")
                .await
                .ok()
        };
        stack
            .runtime
            .block_on(last_page)
            .is_some_and(|page| page.payload != "other")
    };
    until("the first slice is stored", has_first_slice);
    stack.runtime.block_on(async {
        for page in 0..64 {
            let damage =
                jetstream.publish(format!("tollgate.ids.0.pages.1.{page}"), "other".into());
            damage.await.unwrap().await.unwrap();
        }
    });
    are_all_duplicates();
    assert!(has_first_slice());
    stack
        .runtime
        .block_on(jetstream.delete_stream(INDEX))
        .unwrap();
    are_all_duplicates();
    assert!(has_first_slice());
    stack.crash("gateway");
    assert_eq!(
        stack.publish(&json!(events).to_string())["duplicate"],
        events.len()
    );
    assert_eq!(balance(), paid);

    let path = "/v1/events?wait=true";
    let (_, again) = stack.request(
        reqwest::Method::POST,
        path,
        stack.root(),
        &events[3].to_string(),
    );
    assert_eq!(
        again["results"][0]["events"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|event| event["data"]["net"] == "10")
            .count(),
        1
    );

    assert_eq!(
        send(&[reversal(&events[3]), reversal(&order), reversal(&swing(0))]),
        ["accepted", "accepted", "unknown_event"]
    );
    let amount = |value: Value| value.as_str().unwrap().parse::<Amount>().unwrap();
    assert_eq!((amount(paid) - amount(balance())).to_string(), "510");

    // An old action's id with a later time is another action, as any id was in version 0.1.
    let mut reused = events[4].clone();
    reused["at"] = json!("2026-01-05T11:00:00Z");
    assert_eq!(send(&[reused]), ["accepted"]);
    let export = stack.run(&["export", "inputs", "--world", "w"]).ok();
    assert_eq!(export.matches("id.freed").count(), 1);
    assert_eq!(
        eval(&export.repeat(2), &["--state"])[0]["balance"],
        balance()
    );
}

#[test]
fn a_reversal_waits_for_its_event_and_holds_up_no_other_key() {
    let stack = Stack::with_worlds(&["w"]);
    let token = stack.new_token("store --role support --world w --daily-cap 1000");
    let order = grant("w", "500", "refund");
    let spend = event(
        "w",
        "coins.spent",
        json!({ "amount": 200, "reason": "hat" }),
    );
    let early = grant("w", "1", "refund");
    let request = [
        reversal(&early),
        early,
        order.clone(),
        reversal(&order),
        grant("w", "7", "refund"),
    ];
    stack.without("payout", || {
        std::thread::scope(|scope| {
            let waiting = scope.spawn(|| stack.send_as(&token, &request));
            until("the grants are stored", || {
                stack.get("/v1/status")["partitions"][0]["position"].as_u64() >= Some(4)
            });
            assert_eq!(verdicts(&stack.post(&spend.to_string()).1), ["accepted"]);
            assert!(!waiting.is_finished());
            assert_eq!(waiting.join().unwrap(), ["unavailable"]);
        })
    });
    assert_eq!(
        stack.send_as(&token, &request[1..]),
        ["duplicate", "duplicate", "accepted", "accepted"]
    );
    let ash = stack.get("/v1/worlds/w/players/ash");
    assert_eq!([&ash["balance"], &ash["debt"]], ["0", "192"]);
}
