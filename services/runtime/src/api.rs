//! The few calls of JetStream's API that Tollgate makes itself.

use async_nats::{HeaderMap, Request, StatusCode, header};
use bytes::Bytes;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{Broker, Unavailable};

const MOST_MESSAGE_BYTES: usize = 1024 * 1024;
/// For a frame's header, and the headers of NATS on the way in and out.
const HEADROOM_BYTES: usize = 4096;

#[derive(Deserialize)]
pub(crate) struct Refusal {
    #[serde(default)]
    err_code: u32,
    pub description: String,
}

pub(crate) struct Stored {
    pub seq: u64,
    pub headers: HeaderMap,
    pub payload: Bytes,
}

impl Refusal {
    pub(crate) fn is_wrong_sequence(&self) -> bool {
        [10071, 10164].contains(&self.err_code)
    }

    pub(crate) fn is_no_such_stream(&self) -> bool {
        self.err_code == 10059
    }

    pub(crate) fn is_no_such_message(&self) -> bool {
        self.err_code == 10037
    }
}

impl Broker {
    pub(crate) fn most_message_bytes(&self) -> usize {
        self.client.max_payload().clamp(2 * HEADROOM_BYTES, MOST_MESSAGE_BYTES) - HEADROOM_BYTES
    }

    /// The outer error is for no answer, and the inner for a refusal.
    pub(crate) async fn call<T: DeserializeOwned>(
        &self,
        subject: String,
        request: Request,
    ) -> Result<Result<T, Refusal>, Unavailable> {
        #[derive(Deserialize)]
        struct Refused {
            error: Refusal,
        }
        let reply = self.request(subject, request).await?.payload;
        match serde_json::from_slice::<Refused>(&reply) {
            Ok(refused) => Ok(Err(refused.error)),
            Err(_) => (serde_json::from_slice(&reply).map(Ok))
                .map_err(|error| Unavailable(format!("NATS answered oddly: {error}"))),
        }
    }

    /// Any replica answers, so `None` may be one that lags.
    pub(crate) async fn direct_get(&self, stream: &str, which: Value) -> Result<Option<Stored>, Unavailable> {
        let request = Request::new().payload(which.to_string().into());
        let reply = self.request(format!("$JS.API.DIRECT.GET.{stream}"), request).await?;
        match reply.status {
            None | Some(StatusCode::OK) => {
                let headers = reply.headers.unwrap_or_default();
                let seq = headers.get_last(header::NATS_SEQUENCE).and_then(|seq| seq.as_str().parse().ok());
                Ok(Some(Stored { seq: seq.unwrap_or_default(), headers, payload: reply.payload }))
            }
            Some(StatusCode::NOT_FOUND) => Ok(None),
            Some(status) => Err(Unavailable(format!(
                "NATS stream {stream}: {status} {}",
                reply.description.unwrap_or_default()
            ))),
        }
    }
}
