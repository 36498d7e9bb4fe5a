//! The shop, the market, groups and instances over HTTP.

use serde_json::json;

use super::traders::{account, next_id, order, stocked};
use crate::harness::Stack;

#[test]
fn each_read_gives_what_was_played_and_names_what_it_cannot_find() {
    let stack = Stack::up();
    let mut history = stocked();
    for (player, side, count, price) in [
        ("p0", "sell", 5, 12),
        ("p1", "sell", 3, 12),
        ("p1", "sell", 2, 11),
        ("p2", "buy", 4, 9),
        ("p3", "buy", 1, 11),
    ] {
        history.add(player, "order.placed", order(side, count, price));
    }
    let auction = next_id(&history);
    let start = json!({ "item": "sword", "price": 50 });
    history.add("p4", "auction.started", start);
    let bid = json!({ "auction": auction, "amount": 70 });
    history.add("p5", "bid.placed", bid);
    history.add("p6", "group.founded", json!({ "group": "a/b" }));
    let deposit = json!({ "from": account("player", "p6"), "to": account("group", "a/b"), "item": "sword", "amount": 1 });
    let deposit = json!({ "reason": "deposit", "moves": [deposit] });
    history.add("p6", "transaction.requested", deposit);
    history.add("p7", "shop.ordered", json!({ "item": "wool", "count": 8 }));
    stack.publish(&history.text());
    let get = |path: &str| stack.get(&format!("/v1/worlds/w/{path}"));

    let quote = json!({ "item": "ore", "currency": "coin", "best_buy": "9", "best_sell": "11", "last_price": "11", "buying": 4, "selling": 9 });
    assert_eq!(get("market")["books"], json!([quote]));
    assert_eq!(
        get("market/ore")["sells"],
        json!([{ "price": "11", "count": 1, "orders": 1 }, { "price": "12", "count": 8, "orders": 2 }])
    );
    assert_eq!(get("market/ore?currency=relic_coin")["sells"], json!([]));
    assert_eq!(get("auctions?item=sword")["auctions"][0]["bidder"], "p5");
    assert_eq!(get("auctions?item=ore")["auctions"], json!([]));
    assert_eq!(get("groups/a%2Fb")["instances"][0]["instance"], "p6");
    let owners = get("instances/p6")["owners"].clone();
    assert_eq!([&owners[0]["owner"], &owners[1]["owner"]], ["p6", "a/b"]);
    assert_eq!(
        get("players/p8/instances")["instances"],
        json!([{ "instance": "p8", "item": "sword", "properties": { "edge": 3 } }])
    );
    for (path, may_buy) in [("shop", 900), ("shop?player=p7", 892)] {
        let shop = get(path);
        let mut entries = shop["entries"].as_array().unwrap().iter();
        let wool = entries.find(|entry| entry["item"] == "wool").unwrap();
        assert_eq!(
            json!([wool["price"], wool["may_buy"]]),
            json!(["2", may_buy])
        );
    }

    for (path, status, saying) in [
        ("market/orre", 404, "did you mean `ore`"),
        ("market/ore?currency=con", 404, "did you mean `coin`"),
        ("groups/c", 404, "no group `c`"),
        ("instances/c", 404, "no instance `c`"),
        ("shop?page=0", 400, "page"),
    ] {
        let (found, problem) = stack.try_get(&format!("/v1/worlds/w/{path}"));
        let detail = problem["detail"].as_str().unwrap();
        assert!(found == status && detail.contains(saying), "{problem}");
    }
}
