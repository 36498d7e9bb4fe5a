//! A duper, the mules who pass the coins on, and staff at work, so that each of the support desk's pages has something to show.

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use tollgate_client::Gateway;
use tollgate_support::order::{Outcome, Status};

use crate::workload::{START, WORLD};

/// The ids of the duped grant, of the player who got it, and of an order that can be undone.
pub(crate) const DUPE: &str = "dupe";
pub(crate) const DUPER: &str = "duper";
pub(crate) const REVERSAL: &str = "wrong-ticket";

const MULES: [&str; 3] = ["mule-1", "mule-2", "mule-3"];
/// New accounts that hand their welcome gift to the last mule.
const FEEDERS: usize = 12;

/// The book's `alerts`. The workload's own pay passes one limit, and the dupe the other.
pub(crate) fn alerts() -> Value {
    json!({ "daily_limits": { "faucets": { "labour": { "coin": 1 }, "grant:quest": { "coin": 10_000 } } } })
}

/// The book's `support`.
pub(crate) fn support() -> Value {
    json!({ "approve_above": { "coin": 1_000_000 } })
}

/// None of the workload's players takes part, so their wallets can still be checked.
pub(crate) async fn play(gateway: &Gateway) -> Result<()> {
    let sent = gateway.send(events().into()).await?;
    gateway.wait_for_sql(&sent.positions).await?;
    let orders = [
        (
            json!({ "id": "goodwill", "action": "grant", "player": "customer", "amount": 50 }),
            Status::Done,
        ),
        (
            json!({ "id": REVERSAL, "action": "reverse", "event": "goodwill" }),
            Status::Done,
        ),
        (
            json!({ "id": "windfall", "action": "grant", "player": "customer", "amount": 2_000_000 }),
            Status::AwaitingApproval,
        ),
    ];
    for (mut order, expected) in orders {
        order["reason"] = "for the benchmark".into();
        let outcome: Outcome = gateway
            .support_post(&WORLD, &["orders"], &[], &order)
            .await?;
        ensure!(
            outcome.status == expected,
            "the benchmark's own order went wrong: {outcome:?}"
        );
        gateway.wait_for_sql(&outcome.positions).await?;
    }
    Ok(())
}

fn events() -> String {
    let grant = |id: &str, player: &str, amount: u32, reason: &str| {
        line(
            id,
            player,
            "coins.granted",
            json!({ "amount": amount, "reason": reason }),
        )
    };
    let pass = |from: &str, to: &str, amount: u32| {
        line(
            &format!("{from}-pays"),
            from,
            "coins.transferred",
            json!({ "to": to, "amount": amount }),
        )
    };
    let mut text = grant(DUPE, DUPER, 90_000, "quest");
    for player in MULES.into_iter().chain(["customer"]) {
        text += &line(
            &format!("{player}-joins"),
            player,
            "player.joined",
            json!({}),
        );
    }
    let mut holder = DUPER;
    for (mule, amount) in MULES.into_iter().zip([87_000, 85_000, 80_000]) {
        text += &pass(holder, mule, amount);
        holder = mule;
    }
    for feeder in (0..FEEDERS).map(|number| format!("feeder-{number}")) {
        text += &grant(&format!("{feeder}-gift"), &feeder, 500, "welcome");
        text += &pass(&feeder, holder, 500);
    }
    text
}

fn line(id: &str, player: &str, type_name: &str, data: Value) -> String {
    let event = json!({ "id": id, "world": WORLD, "type": type_name, "at": START, "player": player, "data": data });
    format!("{event}\n")
}
