//! What must hold once the faults are over, by the senders' own records.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::json;

use super::sender::Sent;
use crate::harness::{Session, eval};

#[derive(Deserialize)]
struct Exported {
    id: String,
}

/// `senders` are all those of one world.
pub(super) fn assert_world_is_whole(stack: &Session, senders: &[Sent]) {
    let world = &senders[0].world;
    let rows = |select: &str, condition: &str| {
        let mut rows = stack.sql(&format!(
            "SELECT {select} WHERE world = '{world}' AND {condition}"
        ));
        rows.sort();
        rows
    };
    let assert_rows = |what: &str, found: Vec<String>, mut expected: Vec<String>| {
        expected.sort();
        let difference = found
            .iter()
            .zip(&expected)
            .find(|(one, other)| one != other);
        assert_eq!(
            (difference, found.len()),
            (None, expected.len()),
            "{what} in {world}"
        );
        assert!(!found.is_empty(), "there are no {what} in {world}");
    };

    let log = stack.run(&["export", "inputs", "--world", world]).ok();
    let id_of = |line| serde_json::from_str::<Exported>(line).unwrap().id;
    let stored = Vec::from_iter(log.lines().map(id_of));
    for sender in senders {
        let prefix = sender.events[0].0.strip_suffix('0').unwrap();
        let own = stored.iter().filter(|id| id.starts_with(prefix));
        assert!(
            own.eq(sender.events.iter().map(|(id, _)| id)),
            "the log does not hold each of {prefix}* once, in order"
        );
    }

    let events = || senders.iter().flat_map(|sender| &sender.events);
    let actions = events().filter(|(_, type_name)| *type_name == "action.performed");
    let mut results = rows("action_id FROM payouts", "true");
    assert!(!results.is_empty(), "nothing was paid in {world}");
    results.extend(rows("action_id FROM skipped_actions", "true"));
    results.sort();
    assert_rows(
        "results",
        results,
        actions.map(|(id, _)| id.clone()).collect(),
    );

    let grants = senders.iter().flat_map(|sender| &sender.grants);
    assert_rows(
        "grants",
        rows(
            "cause, trim_scale(amount) FROM ledger",
            "kind = 'player' AND reason = 'store'",
        ),
        grants
            .map(|(id, amount)| format!("{id}|{amount}"))
            .collect(),
    );
    let mut reversed = Vec::from_iter(senders.iter().flat_map(|sender| sender.reversed.clone()));
    reversed.sort();
    assert_eq!(rows("reversed_cause FROM reversals", "true"), reversed);

    let names = BTreeMap::from_iter(senders.iter().flat_map(|sender| &sender.names));
    let named = names
        .iter()
        .filter_map(|(player, name)| Some(format!("{player}|{}", name.as_ref()?)));
    assert_rows(
        "names",
        rows("player, name FROM players", "name IS NOT NULL"),
        named.collect(),
    );
    // The players who were renamed and erased.
    for (player, name) in names.iter().filter(|(player, _)| !player.contains("new")) {
        let state = stack.get(&format!("/v1/worlds/{world}/players/{player}"));
        assert_eq!(state["name"], json!(name));
    }

    let states = eval(&log, &["--state"]);
    let wallets = states
        .iter()
        .filter(|state| state["balance"] != "0")
        .filter_map(|state| {
            Some(format!(
                "{}|{}",
                state["player"].as_str()?,
                state["balance"].as_str()?
            ))
        });
    assert_rows(
        "wallets",
        rows(
            "owner, trim_scale(balance) FROM balances",
            "kind = 'player' AND balance <> 0",
        ),
        wallets.collect(),
    );
}
