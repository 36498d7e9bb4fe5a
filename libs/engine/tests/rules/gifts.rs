//! What a key may give, in each currency.

use serde_json::{Value, json};
use tollgate_testkit::merged;

use crate::gateway::{DAY, Gateway};

fn with_key(key: Value) -> Gateway {
    let mut gateway = Gateway::to("manual");
    let key = merged(
        json!({ "key": "k", "role": "game", "all_worlds": true }),
        key,
    );
    gateway.key = Some(serde_json::from_value(key).unwrap());
    gateway
}

fn give(gateway: &mut Gateway, amount: u32, currency: Option<&str>, reason: &str) -> String {
    let data = json!({ "amount": amount, "currency": currency, "reason": reason });
    gateway.offer(
        json!({ "id": gateway.log.len(), "type": "coins.granted", "player": "ash", "data": data }),
    )
}

#[test]
fn a_right_to_grant_is_for_the_worlds_own_currency_alone() {
    let gateway = &mut with_key(json!({ "grants": ["sell"], "daily_cap": 50_000 }));
    assert_eq!(
        give(gateway, 40_000, Some("relic_coin"), "sell"),
        "forbidden"
    );
    assert_eq!(give(gateway, 40_000, None, "sell"), "accepted");
    assert_eq!(give(gateway, 10_000, Some("coin"), "sell"), "accepted");
    assert_eq!(give(gateway, 1, None, "sell"), "over_daily_cap");

    let key = gateway.key.take();
    let rules = json!({ "payout": { "currency": "relic_coin" } });
    let book = json!({ "id": "book", "type": "rules.published", "data": { "rules": rules } });
    assert_eq!(gateway.offer(book), "accepted");
    gateway.key = key;
    assert_eq!(give(gateway, 1, Some("coin"), "sell"), "forbidden");
    assert_eq!(give(gateway, 1, Some("relic_coin"), "sell"), "accepted");
}

#[test]
fn a_move_out_of_a_system_account_takes_the_right_to_grant_and_counts_against_the_caps() {
    let gems = json!({ "gem": { "grants": ["store"], "daily_cap": 5 } });
    let gateway =
        &mut with_key(json!({ "grants": ["quest"], "daily_cap": 100, "currencies": gems }));
    let mut send = |kind: &str, reason: &str, item: Option<&str>, amounts: &[u32]| {
        let from = json!({ "kind": kind, "owner": "bo" });
        let to = json!({ "kind": "player", "owner": "ash" });
        let moves = Vec::from_iter(
            amounts
                .iter()
                .map(|amount| json!({ "from": from, "to": to, "amount": amount, "item": item })),
        );
        let data = json!({ "reason": reason, "moves": moves });
        gateway.offer(
            json!({ "id": gateway.log.len(), "type": "transaction.requested", "data": data }),
        )
    };
    assert_eq!(send("player", "gift", None, &[1000]), "accepted");
    assert_eq!(send("system", "gift", None, &[1]), "forbidden");
    assert_eq!(send("system", "gift", Some("ore"), &[1]), "forbidden");
    assert_eq!(send("system", "quest", Some("ore"), &[1000]), "accepted");
    assert_eq!(send("system", "quest", None, &[60, 41]), "over_daily_cap");
    assert_eq!(send("system", "quest", None, &[60, 40]), "accepted");
    assert_eq!(send("system", "quest", Some("gem"), &[1]), "forbidden");
    assert_eq!(send("system", "store", Some("gem"), &[5]), "accepted");
    assert_eq!(send("system", "store", Some("gem"), &[1]), "over_daily_cap");
    assert_eq!(give(gateway, 1, None, "quest"), "over_daily_cap");
}

#[test]
fn each_currency_has_its_own_reasons_and_its_own_cap() {
    let relics = json!({ "relic_coin": { "grants": ["store"], "daily_cap": 500 } });
    let gateway =
        &mut with_key(json!({ "grants": ["sell"], "daily_cap": 100, "currencies": relics }));
    let relic = Some("relic_coin");
    assert_eq!(give(gateway, 1, relic, "sell"), "forbidden");
    assert_eq!(give(gateway, 1, None, "store"), "forbidden");
    assert_eq!(give(gateway, 500, relic, "store"), "accepted");
    assert_eq!(give(gateway, 100, None, "sell"), "accepted");
    assert_eq!(give(gateway.later(60), 1, relic, "store"), "over_daily_cap");
    assert_eq!(give(gateway.later(DAY), 500, relic, "store"), "accepted");
}

#[test]
fn an_admin_with_any_cap_gives_nothing_of_a_currency_that_it_has_none_for() {
    let relic = Some("relic_coin");
    let capped = &mut with_key(json!({ "role": "admin", "daily_cap": 100 }));
    assert_eq!(give(capped, 1, relic, "any"), "over_daily_cap");
    let free = &mut with_key(json!({ "role": "admin" }));
    assert_eq!(give(free, 1_000_000, relic, "any"), "accepted");
}

#[test]
fn a_paused_key_gives_nothing_until_another_resumes_it() {
    let gateway =
        &mut with_key(json!({ "role": "support", "grants": ["quest"], "daily_cap": 100 }));
    let order = |id: &str, type_name: &str| json!({ "id": id, "type": type_name, "data": { "key": "k", "reason": "leak" } });
    assert_eq!(gateway.offer(order("p", "grants.paused")), "accepted");
    assert_eq!(give(gateway.later(DAY), 1, None, "quest"), "grants_paused");
    assert_eq!(gateway.offer(order("r", "grants.resumed")), "forbidden");
    let key = gateway.key.take();
    assert_eq!(gateway.offer(order("r", "grants.resumed")), "accepted");
    gateway.key = key;
    assert_eq!(give(gateway, 1, None, "quest"), "accepted");
}

#[test]
fn a_support_key_cannot_go_round_an_approval_by_sending_the_event_itself() {
    for (role, answer) in [("support", "needs_approval"), ("game", "accepted")] {
        let gateway =
            &mut with_key(json!({ "role": role, "grants": ["quest"], "daily_cap": 9000 }));
        assert_eq!(give(gateway, 2000, None, "quest"), "accepted");
        let key = gateway.key.take();
        let rules = json!({ "support": { "approve_above": { "coin": 1000 } } });
        let book = json!({ "id": "book", "type": "rules.published", "data": { "rules": rules } });
        assert_eq!(gateway.offer(book), "accepted");
        gateway.key = key;
        assert_eq!(give(gateway, 1000, None, "quest"), "accepted");
        assert_eq!(give(gateway, 1001, None, "quest"), answer);
    }
}
