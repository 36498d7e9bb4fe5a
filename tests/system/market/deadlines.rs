//! A `wall` world's clock strikes only each hour, and what is open must still end on time.

use serde_json::{Value, json};
use tollgate_host::real_time;

use super::traders::{next_id, order, stocked};
use crate::harness::{Stack, eval, until};

#[test]
fn an_auction_and_an_order_end_by_themselves_in_real_time() {
    let stack = Stack::up();
    let mut history = stocked();
    let brief = |mut data: Value| {
        data["duration_s"] = json!(2);
        data
    };
    let auction = next_id(&history);
    let start = brief(json!({ "item": "sword", "price": 50 }));
    history.add("p0", "auction.started", start);
    let bid = json!({ "auction": auction, "amount": 60 });
    history.add("p1", "bid.placed", bid);
    history.add("p2", "order.placed", brief(order("sell", 5, 9)));
    history.add("p2", "order.placed", order("sell", 7, 9));
    let now = real_time().to_string();
    let live = history.text().replace(&history.now.to_string(), &now);
    stack.publish(&live.replace(r#""seed":7"#, r#""clock":"wall""#));

    let closed = "SELECT status FROM orders ORDER BY position";
    until("the order has expired", || {
        stack.sql(closed) == ["expired", "open"]
    });
    assert_eq!(
        stack.sql("SELECT seller, buyer, price, fee FROM trades"),
        ["p0|p1|60|3"]
    );
    assert_eq!(stack.get("/v1/worlds/w/players/p2")["items"]["ore"], 493);
    stack.assert_audits_clean();

    let exported = stack.run(&["export", "inputs", "--world", "w"]).ok();
    let states = eval(&exported, &["--state"]);
    let winner = states.iter().find(|state| state["player"] == "p1").unwrap();
    assert_eq!(winner["items"]["sword"], 2);
}
