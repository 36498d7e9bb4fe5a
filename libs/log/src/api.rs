//! The few calls of JetStream's API that Tollgate makes itself.

use async_nats::{HeaderMap, Message, Request, StatusCode, header};
use bytes::Bytes;
use futures_util::StreamExt;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{Broker, TIMEOUT, Unavailable, broker::is_from_a_reload};

pub(crate) const MAX_MESSAGE_BYTES: usize = 1024 * 1024;
/// For a frame's header, and the headers of NATS on the way in and out.
const HEADROOM_BYTES: usize = 4096;

#[derive(Deserialize)]
pub struct ApiError {
    #[serde(default)]
    err_code: u32,
    pub description: String,
}

pub struct StoredMessage {
    pub seq: u64,
    pub headers: HeaderMap,
    pub payload: Bytes,
}

#[derive(Clone)]
pub struct ApiRequest {
    pub subject: String,
    pub headers: Option<HeaderMap>,
    pub payload: Bytes,
}

impl ApiRequest {
    /// [`read_stored`] reads the answer.
    pub fn direct_get(stream: &str, which: Value) -> Self {
        Self {
            subject: format!("$JS.API.DIRECT.GET.{stream}"),
            headers: None,
            payload: which.to_string().into(),
        }
    }
}

impl ApiError {
    pub fn is_wrong_sequence(&self) -> bool {
        [10071, 10164].contains(&self.err_code)
    }

    pub fn is_no_such_stream(&self) -> bool {
        self.err_code == 10059
    }

    pub(crate) fn is_no_such_message(&self) -> bool {
        self.err_code == 10037
    }
}

impl Broker {
    pub fn max_message_bytes(&self) -> usize {
        self.client
            .max_payload()
            .clamp(2 * HEADROOM_BYTES, MAX_MESSAGE_BYTES)
            - HEADROOM_BYTES
    }

    /// The outer error is for no answer, and the inner for a refusal.
    pub async fn call<T: DeserializeOwned>(
        &self,
        subject: String,
        request: Request,
    ) -> Result<Result<T, ApiError>, Unavailable> {
        read_answer(&self.request(subject, request).await?)
    }

    /// Any replica answers, so `None` may be one that lags.
    pub async fn direct_get(
        &self,
        stream: &str,
        which: Value,
    ) -> Result<Option<StoredMessage>, Unavailable> {
        let ApiRequest {
            subject, payload, ..
        } = ApiRequest::direct_get(stream, which);
        read_stored(
            stream,
            self.request(subject, Request::new().payload(payload))
                .await?,
        )
    }

    /// As [`Self::request`] for each, without a task and timers for each. They may be carried out in any order, and
    /// the answers are in theirs.
    pub async fn request_all(&self, requests: &[ApiRequest]) -> Result<Vec<Message>, Unavailable> {
        let mut answers = vec![None; requests.len()];
        if requests.len() > 1 {
            // Whatever this leaves unanswered is asked again below, which gives the cause.
            let _ = self
                .with_timeout(TIMEOUT, self.gather_answers(requests, &mut answers))
                .await;
        }
        for (
            ApiRequest {
                subject,
                headers,
                payload,
            },
            answer,
        ) in requests.iter().zip(&mut answers)
        {
            if answer.as_ref().is_none_or(is_from_a_reload) {
                let request = Request {
                    headers: headers.clone(),
                    ..Request::new().payload(payload.clone())
                };
                *answer = Some(self.request(subject.clone(), request).await?);
            }
        }
        Ok(answers.into_iter().flatten().collect())
    }

    async fn gather_answers(
        &self,
        requests: &[ApiRequest],
        answers: &mut [Option<Message>],
    ) -> Option<()> {
        let client = &self.client;
        let inbox = self.client.new_inbox();
        let mut heard = self.subscribe(format!("{inbox}.*")).await.ok()?;
        for (
            number,
            ApiRequest {
                subject,
                headers,
                payload,
            },
        ) in requests.iter().cloned().enumerate()
        {
            let reply = format!("{inbox}.{number}");
            match headers {
                Some(headers) => {
                    client
                        .publish_with_reply_and_headers(subject, reply, headers, payload)
                        .await
                }
                None => client.publish_with_reply(subject, reply, payload).await,
            }
            .ok()?;
        }
        for _ in requests {
            let answer = heard.next().await?;
            let number: usize = answer.subject.rsplit_once('.')?.1.parse().ok()?;
            *answers.get_mut(number)? = Some(answer);
        }
        Some(())
    }
}

/// As [`Broker::call`] gives it.
pub fn read_answer<T: DeserializeOwned>(
    reply: &Message,
) -> Result<Result<T, ApiError>, Unavailable> {
    #[derive(Deserialize)]
    struct Refused {
        error: Option<ApiError>,
    }
    match serde_json::from_slice(&reply.payload) {
        Ok(Refused {
            error: Some(refusal),
        }) => Ok(Err(refusal)),
        _ => (serde_json::from_slice(&reply.payload).map(Ok))
            .map_err(|error| Unavailable(format!("NATS answered oddly: {error}"))),
    }
}

/// The answer to a direct get.
pub fn read_stored(stream: &str, reply: Message) -> Result<Option<StoredMessage>, Unavailable> {
    match reply.status {
        None | Some(StatusCode::OK) => {
            let headers = reply.headers.unwrap_or_default();
            let seq = headers
                .get_last(header::NATS_SEQUENCE)
                .and_then(|seq| seq.as_str().parse().ok());
            Ok(Some(StoredMessage {
                seq: seq.unwrap_or_default(),
                headers,
                payload: reply.payload,
            }))
        }
        Some(StatusCode::NOT_FOUND) => Ok(None),
        Some(status) => Err(Unavailable(format!(
            "NATS stream {stream}: {status} {}",
            reply.description.unwrap_or_default()
        ))),
    }
}
