//! Pauses the keys that the book names, when they raise an alert.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use axum::http::{Method, StatusCode};
use serde_json::json;
use tokio::time::timeout;
use tollgate_events::{Id, Set, diagnose::quote};
use tollgate_protocol::key::Key;
use tollgate_support::{
    alerts::Alert,
    order::{Action, Outcome},
};

use super::health::Health;
use crate::{gateway::Gateway, params::percent_encode};

const TIMEOUT: Duration = Duration::from_secs(10);

pub(super) struct Pauser {
    gateway: Gateway,
    health: Health,
    /// By world and alert: those whose key has been revoked, and so needs no pause.
    moot: Set<(Id, Id)>,
}

impl Pauser {
    pub(super) fn new(gateway: Gateway) -> Self {
        Self {
            gateway,
            health: Health::of("pause"),
            moot: Set::default(),
        }
    }

    pub(super) fn is_moot(&self, alert: &Alert) -> bool {
        self.moot.contains(&(alert.world.clone(), alert.id.clone()))
    }

    /// Gives whether all went well. One failure does not stop the others, unless no gateway answers.
    pub(super) async fn pause_for(&mut self, alerts: &[Alert]) -> bool {
        let mut result = Ok(());
        for alert in alerts {
            match timeout(TIMEOUT, self.order(alert)).await {
                Ok(paused) => {
                    let place = || format!("in {}", quote(&alert.world));
                    result = paused.with_context(place).and(result);
                }
                Err(elapsed) => {
                    result = Err(elapsed).context("no gateway answers");
                    break;
                }
            }
        }
        self.health.note(result).is_some()
    }

    /// The order follows from the alert's id alone. So it is stored once, however often and from wherever it is sent.
    async fn order(&mut self, alert: &Alert) -> Result<()> {
        let order = json!({
            "id": format!("alert-{}", alert.id),
            "action": Action::Pause,
            "reason": format!("Its grants on {} raised an alert", alert.day),
            "key": alert.subject,
            "alert": alert.id,
        });
        let path = format!("/v1/worlds/{}/orders", percent_encode(&alert.world));
        let key = Key::watcher();
        match self
            .gateway
            .call(&key, Method::POST, &path, Some(&order))
            .await
        {
            Ok(Outcome { failures, .. }) => {
                if let Some(failure) = failures.first() {
                    bail!("{}: {}", failure.reason, failure.message);
                }
            }
            Err(error) if error.status == StatusCode::NOT_FOUND => {
                tracing::info!("the alert {} pauses nothing: {}", alert.id, error.detail);
                self.moot.insert((alert.world.clone(), alert.id.clone()));
            }
            Err(error) => bail!(error.detail),
        }
        Ok(())
    }
}
