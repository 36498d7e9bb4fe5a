//! Pauses the keys that the book names, when they raise an alert.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use axum::http::Method;
use serde_json::json;
use tokio::time::timeout;
use tollgate_events::diagnose::quote;
use tollgate_protocol::key::Key;
use tollgate_support::{
    alerts::Alert,
    order::{Action, Outcome},
};

use crate::{params::percent_encode, state::Console};

const TIMEOUT: Duration = Duration::from_secs(10);

/// It tries each, and gives the last failure. It stops at a gateway that does not answer.
pub(super) async fn all(console: &Console, alerts: &[Alert]) -> Result<()> {
    let mut result = Ok(());
    for alert in alerts {
        let paused = timeout(TIMEOUT, one(console, alert)).await;
        let paused = paused.context("no gateway answers")?;
        result = paused
            .with_context(|| format!("in {}", quote(&alert.world)))
            .and(result);
    }
    result
}

/// The order follows from the alert's id alone. So it is stored once, however often and from wherever it is sent.
async fn one(console: &Console, alert: &Alert) -> Result<()> {
    let order = json!({
        "id": format!("alert-{}", alert.id),
        "action": Action::Pause,
        "reason": format!("Its grants on {} raised an alert", alert.day),
        "key": alert.subject,
        "alert": alert.id,
    });
    let path = format!("/v1/worlds/{}/orders", percent_encode(&alert.world));
    let key = Key::watcher();
    let called = console
        .gateway
        .call(&key, Method::POST, &path, Some(&order));
    let outcome: Outcome = called.await.map_err(|error| anyhow!(error.detail))?;
    if let Some(failure) = outcome.failures.first() {
        bail!("{}: {}", failure.reason, failure.message);
    }
    Ok(())
}
