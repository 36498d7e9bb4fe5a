//! The check that SQL holds what the same events give in memory.

use anyhow::{Result, ensure};
use tollgate_events::Amount;

use crate::{harness::Harness, workload::Workload};

/// Checks that each wallet holds in SQL what it does in memory, and returns how many there are.
pub(crate) async fn verify_wallets(harness: &Harness<'_>, workload: &Workload) -> Result<usize> {
    let worlds = Vec::from_iter(workload.worlds.iter().map(|world| world.as_str()));
    let totals = "SELECT (SELECT count(*) FROM tollgate.payouts WHERE world = ANY ($1)),
                         (SELECT sum(balance) = 0 FROM tollgate.balances)";
    let totals = harness
        .database
        .client
        .query_one(totals, &[&worlds])
        .await?;
    let receipts = totals.try_get::<_, i64>(0)? as u64;
    ensure!(
        receipts == workload.paid_actions,
        "SQL has {receipts} receipts, not {}",
        workload.paid_actions
    );
    ensure!(
        totals.try_get::<_, bool>(1)?,
        "the balances in SQL do not sum to zero"
    );

    let expected = workload.wallets();
    let wallets = "SELECT owner, balance::text
         FROM tollgate.balances JOIN tollgate.worlds USING (world, currency)
         WHERE world = ANY ($1) AND kind = 'player' AND owner = ANY ($2)";
    let players = Vec::from_iter(expected.keys().map(|player| player.as_str()));
    let wallets = harness
        .database
        .client
        .query(wallets, &[&worlds, &players])
        .await?;
    ensure!(
        wallets.len() == expected.len(),
        "SQL has {} wallets, not {}",
        wallets.len(),
        expected.len()
    );
    for wallet in &wallets {
        let player: &str = wallet.try_get(0)?;
        let balance: &str = wallet.try_get(1)?;
        let due = expected[player];
        ensure!(
            balance.parse::<Amount>() == Ok(due),
            "{player} has {balance} in SQL, and should have {due}"
        );
    }
    Ok(wallets.len())
}
