//! The export for an access request.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{
    fetch, plain,
    script::{BO, Script},
};
use crate::harness::{Stack, history::History, until};

/// A view with one of these may have rows about a player.
const PLAYER_COLUMNS: &str = "(^|_)(player|owner|giver|taker|maker|buyer|seller|bidder|founder|member|holder|subject|target)$";

#[test]
fn an_export_has_every_view_about_the_player_and_nothing_private_of_others() {
    let script = Script::play();
    let stack = &script.stack;
    script.correct("back", "06T10:00", "reversal.ordered", "grant", "a mistake");
    let route = "/v1/worlds/w/players/ash/export";
    let (status, text) = fetch(stack, &script.support, route);
    assert_eq!(status, 200, "{text}");
    let export: Value = serde_json::from_str(&text).unwrap();

    let names = |part: &str| export[part].as_object().unwrap().keys().cloned();
    let listed = BTreeSet::from_iter(names("views").chain(names("left_out")));
    let about_players = stack.sql(&format!(
        "SELECT DISTINCT table_name FROM information_schema.columns
         WHERE table_schema = 'tollgate' AND column_name ~ '{PLAYER_COLUMNS}'"
    ));
    assert_eq!(
        BTreeSet::from_iter(about_players),
        listed,
        "list each view with a player's column in services/console/src/pages/story/export/views.rs"
    );

    assert_eq!(export["name"], "Ash <b>");
    let column = |view: &str, name: &str| {
        let rows = export["views"][view].as_array().unwrap();
        Vec::from_iter(rows.iter().map(|row| plain(&row[name]))).join(" ")
    };
    assert_eq!(
        column("inputs", "id"),
        "grant joins miner too-much theft sell settle hat bail"
    );
    assert_eq!(column("actions", "action_id"), "skip swing");
    assert_eq!(export["views"]["actions"][0]["meta"]["ip"], "ash-address");
    assert_eq!(column("trades", "buyer"), BO);
    assert_eq!(column("orders", "id"), "sell");
    assert_eq!(column("town_residents", "town"), "oak");
    assert!(column("ledger", "cause").starts_with("grant swing gift buy hat bail bail"));
    assert!(column("ledger", "owner").contains("debt:ash"));
    for (view, rows) in export["views"].as_object().unwrap() {
        let mut players = rows.as_array().unwrap().iter().map(|row| &row["player"]);
        assert!(
            players.all(|player| player.is_null() || player == "ash"),
            "{view}"
        );
    }

    // The other player's name, meta and balance. SQL has the last two in rows of ash's own.
    let own_rows = stack
        .sql("SELECT meta, data FROM events WHERE player = 'ash'")
        .concat();
    assert!(own_rows.contains("bo-address") && own_rows.contains("777727"));
    for private in ["Bo Secret", "bo-address", "777727", "777777"] {
        assert!(!text.contains(private), "{private}");
    }

    for route in [route, "/console/w/players/ash/export.json"] {
        let (status, refusal) = fetch(stack, &script.analyst, route);
        assert!(
            status == 403 && refusal.contains("a support or an admin key"),
            "{refusal}"
        );
    }

    stack.run(&["erase", "ash", "--world", "w"]).ok();
    let file = stack.folder.path().join("ash.json");
    stack
        .run(&[
            "player",
            "export",
            "--world",
            "w",
            "ash",
            "--out",
            file.to_str().unwrap(),
        ])
        .ok();
    let text = std::fs::read_to_string(file).unwrap();
    let erased: Value = serde_json::from_str(&text).unwrap();
    assert!(erased["name"].is_null() && !text.contains("Ash <b>"));
    assert_eq!(erased["views"]["ledger"], export["views"]["ledger"]);
    assert!(text.contains("player.erased"));
    let by_staff = stack.get("/v1/worlds/w/players/ash/history?kind=staff");
    assert!(
        by_staff["entries"]
            .as_array()
            .unwrap()
            .iter()
            .any(|entry| entry["type"] == "player.erased")
    );
}

#[test]
fn an_export_has_only_the_moves_that_the_player_is_a_side_of() {
    let stack = Stack::up();
    let items = json!({ "ore": {}, "sword": { "unique": true } });
    let mut history = History::new(json!({ "items": items }));
    for player in ["vic", "xavier", "fence"] {
        history.add(player, "player.joined", json!({}));
    }
    let [vic, xavier, fence] =
        ["vic", "xavier", "fence"].map(|owner| json!({ "kind": "player", "owner": owner }));
    let boss = json!({ "kind": "system", "owner": "boss" });
    let guild = json!({ "kind": "group", "owner": "vic" });
    history.add("vic", "group.founded", json!({ "group": "vic" }));
    let mut transact = |moves| {
        history.add(
            "vic",
            "transaction.requested",
            json!({ "reason": "raid", "moves": moves }),
        )
    };
    // Others' amounts have a fraction, so that no id or time can hold them by chance.
    transact(json!([
        { "from": boss, "to": vic, "amount": 5 },
        { "from": boss, "to": xavier, "amount": "4242.25" },
        { "from": xavier, "to": fence, "amount": "313.25" },
        { "from": boss, "to": fence, "item": "ore", "amount": 7 },
        { "from": boss, "to": fence, "item": "sword", "instance": "excalibur", "amount": 1 },
        { "from": boss, "to": vic, "item": "sword", "instance": "sting", "amount": 1 },
    ]));
    transact(json!([
        { "from": boss, "to": vic, "amount": 6 },
        { "from": boss, "to": guild, "amount": "800.25" },
    ]));
    transact(json!([
        { "from": vic, "to": guild, "amount": 1 },
        { "from": fence, "to": xavier, "amount": "9999.25" },
    ]));
    history.add(
        "vic",
        "charge.scheduled",
        json!({ "reason": "rent", "from": guild, "to": fence, "amount": "77.25" }),
    );
    history.wait(86_400).world("clock.advanced", json!({}));
    history.add("vic", "charge.cancelled", json!({ "charge": "e8" }));
    stack.publish(&history.text());
    stack
        .run(&["reverse", "--world", "w", "e5", "--reason", "dupe"])
        .ok();
    let recovered = "SELECT DISTINCT type FROM events WHERE type IN ('coins.recovered', 'charge.collected') ORDER BY 1";
    until("SQL has the reversal", || {
        stack.sql(recovered) == ["charge.collected", "coins.recovered"]
    });

    let own_rows = stack
        .sql("SELECT data FROM events WHERE player = 'vic'")
        .concat();
    let export = stack.get("/v1/worlds/w/players/vic/export");
    let text = export.to_string();
    for private in [
        "xavier",
        "fence",
        "4242.25",
        "313.25",
        "800.25",
        "9999.25",
        "77.25",
        "\"ore\"",
        "excalibur",
    ] {
        assert!(own_rows.contains(private), "{private} in {own_rows}");
        assert!(!text.contains(private), "{private} in {text}");
    }
    let first = |view: &str, type_name: &str| {
        let mut rows = export["views"][view].as_array().unwrap().iter();
        rows.find(|row| row["type"] == type_name).unwrap()["data"].clone()
    };
    let amounts = |data: Value| {
        Vec::from_iter(
            data["moves"]
                .as_array()
                .unwrap()
                .iter()
                .map(|entry| plain(&entry["amount"])),
        )
    };
    assert_eq!(
        amounts(first("inputs", "transaction.requested")),
        ["5", "1"]
    );
    assert_eq!(amounts(first("events", "transaction.applied")), ["5"]);
    assert_eq!(first("events", "instance.made")["instance"], "sting");
    assert_eq!(first("events", "coins.recovered")["amount"], "5");
    assert_eq!(
        first("events", "request.refused")["reason"],
        "insufficient_funds"
    );
}
