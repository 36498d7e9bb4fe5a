//! How long a service takes to start, and a standby to take over, right after the load has drained.

use std::{
    process::Stdio,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use serde::Serialize;
use serde_json::json;
use tokio::time::sleep;
use tollgate_client::Gateway;
use tollgate_host::real_time;
use tollgate_protocol::status::PROJECTOR;

use crate::{harness::Harness, processes::pid_of};

const SERVICES: [&str; 5] = ["payout", "gateway", "progression", "town", PROJECTOR];
const RECOVERY_TIMEOUT: Duration = Duration::from_secs(300);
const POLL_INTERVAL: Duration = Duration::from_millis(5);

#[derive(Serialize)]
pub(crate) struct Recovery {
    pub after_actions: u64,
    pub services: Vec<RecoveryTimes>,
}

#[derive(Serialize)]
pub(crate) struct RecoveryTimes {
    pub service: &'static str,
    /// From starting a new process until it has stored its results for a new event.
    pub restart_s: f64,
    /// From killing that one until the standby has done the same.
    pub takeover_s: f64,
}

/// Sends `SIGCONT` when it is dropped, so that no error leaves the process stopped.
struct SuspendedProcess(Pid);

impl Drop for SuspendedProcess {
    fn drop(&mut self) {
        let _ = kill(self.0, Signal::SIGCONT);
    }
}

pub(crate) async fn measure(harness: &Harness<'_>, after_actions: u64) -> Result<Recovery> {
    let mut services = Vec::new();
    for service in SERVICES {
        services.push(measure_service(harness, service).await?);
    }
    Ok(Recovery {
        after_actions,
        services,
    })
}

async fn measure_service(harness: &Harness<'_>, service: &'static str) -> Result<RecoveryTimes> {
    // A projector that is suspended in the middle of a batch keeps its lock for a while, which
    // would count as start-up time.
    harness.gateway.wait_for_all().await?;
    // The stack's own instance is suspended, since the stack would restart one that was killed.
    let suspended = SuspendedProcess(pid_of(harness, service)?);
    kill(suspended.0, Signal::SIGSTOP)?;
    let listen = tollgate_stack::free_port()?.local_addr()?.to_string();
    let through = match service {
        "gateway" => Gateway::new(&format!("http://{listen}"), &harness.settings.token)?,
        _ => harness.gateway.clone(),
    };
    let started = Instant::now();
    let mut new = harness
        .tollgate(&["serve", service, "--listen", &listen])?
        .stderr(Stdio::null())
        .spawn()?;
    wait_until_serving(harness, &through, service).await?;
    let restart_s = started.elapsed().as_secs_f64();

    drop(suspended);
    sleep(Duration::from_millis(500)).await;
    wait_until_serving(harness, &through, service).await?;
    let started = Instant::now();
    new.kill().await?;
    wait_until_serving(harness, &harness.gateway, service).await?;
    Ok(RecoveryTimes {
        service,
        restart_s,
        takeover_s: started.elapsed().as_secs_f64(),
    })
}

/// Sends an event that changes no wallet, and waits until the service has passed it.
async fn wait_until_serving(harness: &Harness<'_>, gateway: &Gateway, service: &str) -> Result<()> {
    let now = real_time();
    let deadline = Instant::now() + RECOVERY_TIMEOUT;
    let event = json!({
        "id": now.micros().to_string(),
        "world": "main",
        "type": "player.active",
        "at": now,
        "player": "probe",
    });
    let gateway = gateway.clone().with_patience(Duration::ZERO);
    let mut position = None;
    loop {
        if position.is_none()
            && let Ok(answers) = gateway.send(event.to_string().into()).await
        {
            position = Some(
                answers
                    .positions
                    .first()
                    .context("the probe was rejected")?
                    .position,
            );
        }
        if position.is_some()
            && (service == "gateway" || harness.position_of(service).await >= position)
        {
            return Ok(());
        }
        ensure!(Instant::now() < deadline, "{service} did not come back");
        sleep(POLL_INTERVAL).await;
    }
}
