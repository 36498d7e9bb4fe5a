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

use crate::{processes::pid_of, rig::Rig};

const SERVICES: [&str; 5] = ["payout", "gateway", "progression", "town", PROJECTOR];
const PATIENCE: Duration = Duration::from_secs(300);
const POLL: Duration = Duration::from_millis(5);

#[derive(Serialize)]
pub(crate) struct Recovery {
    pub after_actions: u64,
    pub services: Vec<Times>,
}

#[derive(Serialize)]
pub(crate) struct Times {
    pub service: &'static str,
    /// From starting a new process until it has stored its results for a new event.
    pub restart_s: f64,
    /// From killing that one until the standby has done the same.
    pub takeover_s: f64,
}

/// It goes on when this is dropped, however that comes about.
struct Frozen(Pid);

impl Drop for Frozen {
    fn drop(&mut self) {
        let _ = kill(self.0, Signal::SIGCONT);
    }
}

pub(crate) async fn measure(rig: &Rig<'_>, after_actions: u64) -> Result<Recovery> {
    let mut services = Vec::new();
    for service in SERVICES {
        services.push(of_service(rig, service).await?);
    }
    Ok(Recovery {
        after_actions,
        services,
    })
}

async fn of_service(rig: &Rig<'_>, service: &'static str) -> Result<Times> {
    // A projector that is frozen in the middle of a batch keeps its lock for a while, which is no cost of a start.
    rig.gateway.wait_for_all().await?;
    // The stack's own instance stands still, since one that died would be started again.
    let own = Frozen(pid_of(rig, service)?);
    kill(own.0, Signal::SIGSTOP)?;
    let listen = tollgate_stack::free_port()?.local_addr()?.to_string();
    let through = match service {
        "gateway" => Gateway::new(&format!("http://{listen}"), &rig.settings.token)?,
        _ => rig.gateway.clone(),
    };
    let started = Instant::now();
    let mut new = rig
        .tollgate(&["serve", service, "--listen", &listen])?
        .stderr(Stdio::null())
        .spawn()?;
    until_it_works(rig, &through, service).await?;
    let restart_s = started.elapsed().as_secs_f64();

    drop(own);
    sleep(Duration::from_millis(500)).await;
    until_it_works(rig, &through, service).await?;
    let started = Instant::now();
    new.kill().await?;
    until_it_works(rig, &rig.gateway, service).await?;
    Ok(Times {
        service,
        restart_s,
        takeover_s: started.elapsed().as_secs_f64(),
    })
}

/// Sends an event that changes no wallet, and waits until the service has passed it.
async fn until_it_works(rig: &Rig<'_>, gateway: &Gateway, service: &str) -> Result<()> {
    let now = real_time();
    let deadline = Instant::now() + PATIENCE;
    let event = json!({ "id": now.micros().to_string(), "world": "main", "type": "player.active", "at": now, "player": "probe" });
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
            && (service == "gateway" || rig.position_of(service).await >= position)
        {
            return Ok(());
        }
        ensure!(Instant::now() < deadline, "{service} did not come back");
        sleep(POLL).await;
    }
}
