//! The same players and actions in one new world, and spread over many.

use anyhow::Result;
use serde::Serialize;

use crate::{Options, rig::Rig, throughput::verify, workload::Workload};

const PLAYERS_A_WORLD: u32 = 10;

#[derive(Serialize)]
pub(crate) struct Worlds {
    pub worlds: u32,
    pub actions: u64,
    pub one_per_second: f64,
    pub many_per_second: f64,
}

pub(crate) async fn measure(rig: &Rig<'_>, options: &Options) -> Result<Worlds> {
    let worlds = options.players.div_ceil(PLAYERS_A_WORLD);
    let actions = options.actions.div_ceil(10);
    let speed = async |name: &str, count: u32| {
        let ids = (0..count).map(|number| {
            format!("{name}-{number}")
                .parse()
                .map_err(anyhow::Error::msg)
        });
        let mut workload = Workload::new(ids.collect::<Result<_>>()?, options.players);
        rig.publish(&workload.write_setup(rig.file(name))?).await?;
        let seconds = rig
            .publish(&workload.write(rig.file(name), actions)?)
            .await?;
        verify(rig, &workload)
            .await
            .map(|_| actions as f64 / seconds)
    };
    Ok(Worlds {
        worlds,
        actions,
        one_per_second: speed("large", 1).await?,
        many_per_second: speed("small", worlds).await?,
    })
}
