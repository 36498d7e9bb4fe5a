//! What is done to every request and every response.

use axum::{
    extract::Request,
    http::{HeaderMap, HeaderName, HeaderValue, header},
    middleware::Next,
    response::{IntoResponse, Response},
};

use crate::{error::PageError, headers::header_text, layout::error_page};

const POLICY: &str = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; \
    connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";
/// Each of these headers is set unless the response has its own.
const HEADERS: [(HeaderName, &str); 4] = [
    (header::CONTENT_SECURITY_POLICY, POLICY),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

/// Sets the security headers, and turns a problem document into a page for a browser.
pub(crate) async fn finish_response(request: Request, next: Next) -> Response {
    let wants_page =
        header_text(request.headers(), "accept").is_some_and(|accept| accept.contains("text/html"));
    let return_to = request
        .uri()
        .path_and_query()
        .filter(|_| request.method().is_safe())
        .map(ToString::to_string);
    let mut response = next.run(request).await;
    let error = response.extensions_mut().remove::<PageError>();
    if wants_page && let Some(error) = error {
        response = error_page(&error, return_to.as_deref());
    }
    for (name, value) in HEADERS {
        response
            .headers_mut()
            .entry(name)
            .or_insert(HeaderValue::from_static(value));
    }
    response
}

pub(crate) async fn refuse_other_sites(request: Request, next: Next) -> Response {
    if request.method().is_safe() || is_from_this_site(request.headers()) {
        next.run(request).await
    } else {
        PageError::forbidden("this form was not sent from the console's own pages").into_response()
    }
}

/// Browsers set these headers themselves. `Sec-Fetch-Site` is left out over plain HTTP, loopback
/// aside.
fn is_from_this_site(headers: &HeaderMap) -> bool {
    match (
        header_text(headers, "sec-fetch-site"),
        header_text(headers, "origin"),
    ) {
        (Some(site), _) => site == "same-origin",
        (None, Some(origin)) => origin
            .split_once("://")
            .is_some_and(|(_, host)| Some(host) == header_text(headers, "host")),
        // Neither header means a program. It is safe without a cookie, which is all that another
        // site could borrow.
        (None, None) => !headers.contains_key(header::COOKIE),
    }
}
