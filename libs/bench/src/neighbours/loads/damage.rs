//! A commit that is damaged, in the input log of a partition that the quiet world is not in.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;
use tokio::time::{Instant, sleep};
use tollgate_client::Gateway;
use tollgate_log::{INPUT_LOG, Partition, Store};
use tollgate_protocol::answer::Status;

use crate::{
    harness::Harness,
    neighbours::{
        report::millis,
        scene::{NOISY, Scene},
    },
};

const DAMAGED_S: u64 = 5;
const STATUS_TIMEOUT: Duration = Duration::from_secs(20);
const POLL_INTERVAL: Duration = Duration::from_millis(50);

pub(super) async fn damage_a_partition(scene: &mut Scene<'_>) -> Result<()> {
    let mut world = scene.world(NOISY, json!({})).await?;
    let damaged = world.partition()?;
    let sound = scene.quiet.partition;
    ensure!(damaged != sound, "both worlds are in partition {sound}");
    let harness = scene.harness;
    let time = scene.size.seconds(DAMAGED_S);
    let one_try = scene.noisy_gateway()?.with_patience(Duration::ZERO);

    let damaging = async {
        append_damaged_commit(harness, damaged).await?;
        let started = Instant::now();
        let problem = until_status_names_damage(&harness.gateway, damaged).await?;
        let took = started.elapsed();
        world.add_for(0, "player.joined", json!({}));
        if let Ok(answers) = one_try.send(world.take_body().into()).await {
            let mut results = answers.results.iter();
            ensure!(
                results.all(|answer| answer.status == Status::Rejected),
                "an event was stored after the damaged commit"
            );
        }
        sleep(time).await;
        Ok((problem, took))
    };
    let (problem, took) = scene.beside(damaging).await?;

    let others = problems(&harness.gateway, sound).await?;
    ensure!(others.is_empty(), "partition {sound} reports {others:?}");
    scene.figure("ms_until_status_names_it", millis(took));
    scene.figure("status", problem);
    Ok(())
}

/// A copy of the last commit, with one bit changed.
async fn append_damaged_commit(harness: &Harness<'_>, partition: Partition) -> Result<()> {
    let log = harness.broker.stream(partition, INPUT_LOG).await?;
    let last_seq = log.last_seq().await?;
    let last = log.fetch(last_seq).await?.context("the log is empty")?;
    let mut payload = last.payload.to_vec();
    *payload.last_mut().context("the last commit is empty")? ^= 1;
    Ok(log.append(last_seq, payload.into()).await?)
}

async fn until_status_names_damage(gateway: &Gateway, partition: Partition) -> Result<String> {
    let started = Instant::now();
    loop {
        let said = problems(gateway, partition).await;
        let mut problems = said.iter().flatten();
        if let Some(problem) = problems.find(|problem| problem.contains("is damaged")) {
            return Ok(problem.clone());
        }
        if started.elapsed() > STATUS_TIMEOUT {
            bail!("status does not name the damage: {:?}", said?);
        }
        sleep(POLL_INTERVAL).await;
    }
}

async fn problems(gateway: &Gateway, partition: Partition) -> Result<Vec<String>> {
    let mut partitions = gateway.status().await?.partitions.into_iter();
    let status = partitions.find(|status| status.partition == partition);
    let status = status.with_context(|| format!("status lacks partition {partition}"))?;
    let services = status.services.into_iter();
    Ok(services.filter_map(|service| service.problem).collect())
}
