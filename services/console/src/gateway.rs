//! The console's one way to change anything: a request to a gateway, as the key that has signed in.

use std::time::Duration;

use async_nats::Request;
use axum::http::{Method, StatusCode};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, value::to_raw_value};
use tollgate_control::{
    Control,
    calls::{Call, Reply},
};
use tollgate_events::to_json;
use tollgate_host::subjects;
use tollgate_log::Broker;
use tollgate_protocol::key::Key;

use crate::error::PageError;

/// A reversal reads the whole of a partition's logs.
const TIMEOUT: Duration = Duration::from_secs(1800);

#[derive(Clone)]
pub(crate) struct Gateway {
    pub broker: Broker,
    pub control: Control,
}

#[derive(Deserialize)]
struct Problem {
    detail: String,
}

impl Gateway {
    /// `path` has any query, and its ids are percent-encoded. The error has the gateway's status and sentence.
    pub(crate) async fn call<T: DeserializeOwned>(
        &self,
        key: &Key,
        method: Method,
        path: &str,
        body: Option<&Value>,
    ) -> Result<T, PageError> {
        let odd = |fault: serde_json::Error| {
            PageError::unavailable(format!("the gateway runs another build: {fault}"))
        };
        let body = body.map(to_raw_value).transpose().map_err(odd)?;
        let call = Call::new(&self.control, key, method.as_str(), path, body)
            .ok_or_else(|| PageError::unauthorized("the key has been revoked"))?;
        let request = Request::new().payload(to_json(&call).into()).timeout(None);
        let sent = self.broker.client().send_request(subjects::CALLS, request);
        let message = self.broker.with_timeout(TIMEOUT, sent).await?;
        let message = message
            .map_err(|fault| PageError::unavailable(format!("no gateway answers: {fault}")))?;
        let reply: Reply = serde_json::from_slice(&message.payload).map_err(odd)?;
        let status = StatusCode::from_u16(reply.status).unwrap_or(StatusCode::BAD_GATEWAY);
        if status.is_success() {
            return serde_json::from_str(reply.body.get()).map_err(odd);
        }
        let Problem { detail } = serde_json::from_str(reply.body.get()).map_err(odd)?;
        Err(PageError::new(status, "refused_by_gateway", detail))
    }
}
