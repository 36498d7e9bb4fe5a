//! The same players and actions in one new world, and spread over many.

use anyhow::Result;
use serde::Serialize;

use crate::{Options, harness::Harness, verify::verify_wallets, workload::Workload};

const PLAYERS_PER_WORLD: u32 = 10;

#[derive(Serialize)]
pub(crate) struct WorldsThroughput {
    pub worlds: u32,
    pub actions: u64,
    pub one_per_second: f64,
    pub many_per_second: f64,
}

pub(crate) async fn measure(harness: &Harness<'_>, options: &Options) -> Result<WorldsThroughput> {
    let worlds = options.players.div_ceil(PLAYERS_PER_WORLD);
    let actions = options.actions.div_ceil(10);
    let speed = async |name: &str, count: u32| {
        let ids = (0..count).map(|number| {
            format!("{name}-{number}")
                .parse()
                .map_err(anyhow::Error::msg)
        });
        let mut workload = Workload::new(ids.collect::<Result<_>>()?, options.players);
        harness
            .publish(&workload.write_setup(harness.file(name))?)
            .await?;
        let seconds = harness
            .publish(&workload.write(harness.file(name), actions)?)
            .await?;
        verify_wallets(harness, &workload)
            .await
            .map(|_| actions as f64 / seconds)
    };
    Ok(WorldsThroughput {
        worlds,
        actions,
        one_per_second: speed("large", 1).await?,
        many_per_second: speed("small", worlds).await?,
    })
}
