//! Payout dies in the middle of trading.

use serde_json::{Value, json};

use super::traders::{TRADERS, trading};
use crate::{
    faults::{position_of, publish_through},
    harness::{Stack, eval, until},
    saves::assert_same,
};

const PIECES: usize = 4;

#[test]
fn killing_payout_in_the_middle_of_trading_changes_no_result() {
    let stack = Stack::up();
    let history = trading(6000);
    let piece_length = history.lines.len().div_ceil(PIECES);
    publish_through(&stack, &history, PIECES, |piece| {
        for service in ["payout", "projector"] {
            until("it is at work on this piece", || {
                position_of(&stack, service) > (piece * piece_length) as u64 + 1
            });
            stack.crash(service);
        }
    });

    let of_trade = |events: Vec<Value>| {
        let is_wanted = |event: &Value| {
            let kind = event["type"].as_str().unwrap().split('.').next();
            let kinds = "order trade offer hold auction bid delivery transaction request";
            kinds.split(' ').any(|wanted| kind == Some(wanted))
        };
        Vec::from_iter(events.into_iter().filter(is_wanted))
    };
    let expected = of_trade(eval(&history.text(), &[]));
    assert_same(&of_trade(stack.whole_feed("w")), &expected);
    for reason in "expired cancelled accepted captured sold delivered".split(' ') {
        let has_reason = |event: &Value| event["data"]["reason"] == reason;
        assert!(expected.iter().any(has_reason), "nothing was {reason}");
    }

    let trades = expected
        .iter()
        .filter(|event| event["type"] == "trade.made");
    let trades = trades.count();
    assert!(trades > 1000, "only {trades} trades");
    assert_eq!(
        stack.sql("SELECT count(*) FROM trades"),
        [trades.to_string()]
    );
    let states = eval(&history.text(), &["--state"]);
    for name in (0..TRADERS).map(|number| format!("p{number}")) {
        let expected = states.iter().find(|state| state["player"] == name).unwrap();
        let found = stack.get(&format!("/v1/worlds/w/players/{name}"));
        let goods = |state: &Value| {
            json!(["items", "instances", "escrow", "orders", "auctions"].map(|key| &state[key]))
        };
        assert_eq!(goods(&found), goods(expected));
    }
}
