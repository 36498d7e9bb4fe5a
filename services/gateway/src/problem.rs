//! Errors as RFC 9457 problem documents.

use aide::OperationOutput;
use axum::{
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use schemars::JsonSchema;
use serde::Serialize;
use tollgate_events::{codes, limits::REQUEST_BYTES, to_json};
use tollgate_host::metrics;
use tollgate_log::{Halt, LogError, Unavailable};

pub(crate) const MEDIA_TYPE: &str = "application/problem+json";

codes! {
    /// Why a whole request failed.
    #[derive(JsonSchema)]
    pub enum ProblemReason {
        BadRequest = "bad_request",
        Unauthorized = "unauthorized",
        Forbidden = "forbidden",
        NotFound = "not_found",
        WrongMethod = "wrong_method",
        TooSlow = "too_slow",
        KeyExists = "key_exists",
        WorldExists = "world_exists",
        PlanChanged = "plan_changed",
        LogRewritten = "log_rewritten",
        TooLarge = "too_large",
        ReplyTooLarge = "reply_too_large",
        UnknownEncoding = "unknown_encoding",
        RateLimited = "rate_limited",
        Unavailable = "unavailable",
        InProgress = "in_progress",
    }
}

/// An RFC 9457 problem document.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub(crate) struct Problem {
    r#type: &'static str,
    title: &'static str,
    status: u16,
    pub reason: ProblemReason,
    pub detail: String,
    /// The seconds to wait, as in `Retry-After`.
    #[serde(skip_serializing_if = "Option::is_none")]
    retry_after_s: Option<u64>,
}

impl ProblemReason {
    pub(crate) fn status(self) -> StatusCode {
        match self {
            Self::BadRequest => StatusCode::BAD_REQUEST,
            Self::Unauthorized => StatusCode::UNAUTHORIZED,
            Self::Forbidden => StatusCode::FORBIDDEN,
            Self::NotFound => StatusCode::NOT_FOUND,
            Self::WrongMethod => StatusCode::METHOD_NOT_ALLOWED,
            Self::TooSlow => StatusCode::REQUEST_TIMEOUT,
            Self::KeyExists | Self::WorldExists | Self::PlanChanged | Self::LogRewritten => {
                StatusCode::CONFLICT
            }
            Self::TooLarge | Self::ReplyTooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Self::UnknownEncoding => StatusCode::UNSUPPORTED_MEDIA_TYPE,
            Self::RateLimited => StatusCode::TOO_MANY_REQUESTS,
            Self::Unavailable | Self::InProgress => StatusCode::SERVICE_UNAVAILABLE,
        }
    }

    /// Whether the same request may work later. The reply then has `Retry-After`.
    pub(crate) fn is_temporary(self) -> bool {
        matches!(
            self,
            Self::RateLimited | Self::Unavailable | Self::InProgress
        )
    }

    pub(crate) fn because(self, detail: impl Into<String>) -> Problem {
        Problem {
            r#type: "about:blank",
            title: self.status().canonical_reason().unwrap_or_default(),
            status: self.status().as_u16(),
            reason: self,
            detail: detail.into(),
            retry_after_s: self.is_temporary().then_some(1),
        }
    }
}

impl Problem {
    pub(crate) fn bad_request(detail: impl Into<String>) -> Self {
        ProblemReason::BadRequest.because(detail)
    }

    pub(crate) fn not_found(detail: impl Into<String>) -> Self {
        ProblemReason::NotFound.because(detail)
    }

    pub(crate) fn too_large(detail: impl Into<String>) -> Self {
        ProblemReason::TooLarge.because(detail)
    }

    pub(crate) fn body_too_large() -> Self {
        Self::too_large(format!(
            "a request has {REQUEST_BYTES} bytes (8 MiB) at most, packed or unpacked; nothing was stored"
        ))
    }

    /// Counts it for `/metrics`. Call this once, when it is sent.
    pub(crate) fn count(&self) {
        use ProblemReason::*;
        if matches!(
            self.reason,
            Unauthorized | Forbidden | TooLarge | RateLimited
        ) {
            metrics::count_refusal("gateway", self.reason.as_str());
        }
    }

    pub(crate) fn retry_after(self, seconds: u64) -> Self {
        Self {
            retry_after_s: Some(seconds),
            ..self
        }
    }
}

impl From<Unavailable> for Problem {
    fn from(cause: Unavailable) -> Self {
        ProblemReason::Unavailable.because(format!("{cause}; send the same request again"))
    }
}

impl From<LogError> for Problem {
    fn from(error: LogError) -> Self {
        Unavailable(error.to_string()).into()
    }
}

impl From<Halt> for Problem {
    fn from(halt: Halt) -> Self {
        LogError::from(halt).into()
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        self.count();
        let mut response = (
            self.reason.status(),
            [(header::CONTENT_TYPE, MEDIA_TYPE)],
            to_json(&self),
        )
            .into_response();
        let headers = response.headers_mut();
        headers.extend(
            self.retry_after_s
                .map(|seconds| (header::RETRY_AFTER, seconds.into())),
        );
        if self.reason == ProblemReason::Unauthorized {
            headers.insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}

/// The document lists each route's problems by status, so a handler's error type adds nothing.
impl OperationOutput for Problem {
    type Inner = Self;
}
