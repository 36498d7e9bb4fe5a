//! Lets the gateway's address serve the console, which stays a process of its own: a replay must
//! never slow a payout.

use std::time::Duration;

use axum::{
    Router,
    body::Body,
    extract::Request,
    http::{Uri, Version, uri::Authority},
    middleware::from_fn,
    response::Redirect,
    routing::{any, get},
};
use hyper_util::{client::legacy::Client, rt::TokioExecutor};

use crate::{error::PageError, middleware::finish_response};

/// Longer than the console's statement timeout, so that the console's own error comes through.
const UPSTREAM_TIMEOUT: Duration = Duration::from_secs(30);

/// Forwards every request to the address `console`, over plain HTTP.
pub fn forward(console: Authority) -> Router {
    // Connections are not pooled, since a pooled one could lead to a console that has since
    // restarted.
    let client = Client::builder(TokioExecutor::new())
        .pool_max_idle_per_host(0)
        .build_http::<Body>();
    let proxy = any(async move |mut request: Request| {
        let path = request
            .uri()
            .path_and_query()
            .map_or("/console", |path| path.as_str());
        let target = Uri::builder()
            .scheme("http")
            .authority(console)
            .path_and_query(path)
            .build();
        *request.uri_mut() = target.map_err(|_| PageError::no_page())?;
        *request.version_mut() = Version::HTTP_11;
        match tokio::time::timeout(UPSTREAM_TIMEOUT, client.request(request)).await {
            Ok(Ok(response)) => Ok(response.map(Body::new)),
            _ => Err(PageError::unavailable(
                "the console service does not answer",
            )),
        }
    });
    Router::new()
        .route("/", get(async || Redirect::to("/console")))
        .fallback_service(proxy)
        .layer(from_fn(finish_response))
}
