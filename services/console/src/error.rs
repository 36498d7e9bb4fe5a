//! Why a request gets no page. It is sent as a problem document, which the middleware turns into
//! an error page for a browser.

use axum::{
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use serde_json::json;
use tollgate_log::{LogError, Unavailable};

use crate::format::sentence;

#[derive(Debug, Clone)]
pub(crate) struct PageError {
    pub status: StatusCode,
    reason: &'static str,
    pub detail: String,
}

impl PageError {
    pub(crate) fn new(status: StatusCode, reason: &'static str, detail: impl Into<String>) -> Self {
        Self {
            status,
            reason,
            detail: detail.into(),
        }
    }

    pub(crate) fn bad_request(detail: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "bad_request", detail)
    }

    pub(crate) fn unauthorized(detail: impl Into<String>) -> Self {
        Self::new(StatusCode::UNAUTHORIZED, "unauthorized", detail)
    }

    pub(crate) fn forbidden(detail: impl Into<String>) -> Self {
        Self::new(StatusCode::FORBIDDEN, "forbidden", detail)
    }

    pub(crate) fn not_found(detail: impl Into<String>) -> Self {
        Self::new(StatusCode::NOT_FOUND, "not_found", detail)
    }

    pub(crate) fn no_page() -> Self {
        Self::not_found("there is no such page")
    }

    pub(crate) fn unavailable(detail: impl Into<String>) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "unavailable", detail)
    }

    /// The status and the sentence, for a page that shows the error itself.
    pub(crate) fn into_parts(self) -> (StatusCode, String) {
        (self.status, sentence(&self.detail))
    }

    pub(crate) fn title(&self) -> &'static str {
        self.status.canonical_reason().unwrap_or_default()
    }

    pub(crate) fn with_status(&self, body: impl IntoResponse) -> Response {
        let mut response = (self.status, body).into_response();
        if self.status == StatusCode::UNAUTHORIZED {
            response
                .headers_mut()
                .insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}

impl IntoResponse for PageError {
    fn into_response(self) -> Response {
        let Self {
            status,
            reason,
            detail,
        } = &self;
        let problem = json!({
            "type": "about:blank",
            "title": self.title(),
            "status": status.as_u16(),
            "reason": reason,
            "detail": detail,
        });
        let mut response = self.with_status((
            [(header::CONTENT_TYPE, "application/problem+json")],
            problem.to_string(),
        ));
        response.extensions_mut().insert(self);
        response
    }
}

impl From<tollgate_projections::Error> for PageError {
    fn from(error: tollgate_projections::Error) -> Self {
        tracing::warn!("a page failed: {error}");
        Self::unavailable(error.to_string())
    }
}

impl From<LogError> for PageError {
    fn from(error: LogError) -> Self {
        Self::unavailable(error.to_string())
    }
}

impl From<Unavailable> for PageError {
    fn from(Unavailable(cause): Unavailable) -> Self {
        Self::unavailable(cause)
    }
}
