//! Moving a large population into the world where the usual players are active.

use std::{
    fs::File,
    io::{BufWriter, Write},
};

use anyhow::{Result, ensure};
use serde::Serialize;

use crate::{
    Options,
    harness::Harness,
    processes,
    rng::Rng,
    verify::verify_wallets,
    workload::{WORLD, Workload},
};

#[derive(Serialize)]
pub(crate) struct ImportTimes {
    pub players: u32,
    /// How long `tollgate import` took. It returns when every player shows in SQL.
    pub seconds: f64,
    /// The rate after the import, over a tenth as many actions by the active players.
    pub then_paid_per_second: f64,
    pub then_memory_mb: Option<u64>,
}

pub(crate) async fn measure(
    harness: &Harness<'_>,
    workload: &mut Workload,
    options: &Options,
) -> Result<ImportTimes> {
    let path = harness.file("players.csv");
    let players = options.imported_players;
    let mut rng = Rng::new(2);
    let mut file = BufWriter::new(File::create(&path)?);
    let mut coins = 0;
    writeln!(
        file,
        "player,name,balance,professions,xp.miner,skill.mining"
    )?;
    for number in 0..players {
        let player = rng.uuid();
        let [balance, job_xp, skill_xp] = [100_000, 50_000, 15_000].map(|most| rng.below(most));
        writeln!(
            file,
            "{player},Player {number},{balance},miner,{job_xp},{skill_xp}"
        )?;
        coins += i64::from(balance);
    }
    file.into_inner()?.sync_all()?;
    let seconds = harness
        .run_on_file(&["import", "--world", &WORLD], &path)
        .await?;

    let totals = "SELECT (SELECT count(name) FROM tollgate.players WHERE world = $1),
        (SELECT coalesce(sum(-balance), 0)::bigint FROM tollgate.balances WHERE (world,
        owner) = ($1, 'opening'))";
    let totals = harness
        .database
        .client
        .query_one(totals, &[&WORLD.as_str()])
        .await?;
    let found: [i64; 2] = [totals.try_get(0)?, totals.try_get(1)?];
    ensure!(
        found == [players.into(), coins],
        "SQL has {found:?} names and coins, not {players} and {coins}"
    );

    let actions = options.actions.div_ceil(10);
    let then_paid_per_second = actions as f64
        / harness
            .publish(&workload.write(harness.file("later"), actions)?)
            .await?;
    let then_memory_mb = processes::memory_mb(harness);
    verify_wallets(harness, workload).await?;
    Ok(ImportTimes {
        players,
        seconds,
        then_paid_per_second,
        then_memory_mb,
    })
}
