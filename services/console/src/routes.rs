//! The routes, and what is done to every request and every answer.

use axum::{
    Router,
    extract::Request,
    http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header},
    middleware::{self, Next},
    response::{IntoResponse, Redirect, Response},
    routing::{get, post},
};

use crate::{
    Console, assets,
    error::PageError,
    pages::{
        economy, entrance, farmers, feed, health, leaderboards, player, players, receipt, replays,
        rules, town, towns, whatif,
    },
};

const POLICY: &str = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; \
                      connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";
/// Each is set unless the answer has its own.
const HEADERS: [(HeaderName, &str); 4] = [
    (header::CONTENT_SECURITY_POLICY, POLICY),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

/// What belongs to no world is under `/console/-/`, with names that no page of a world has.
pub(crate) fn router(console: Console) -> Router {
    let to_worlds = get(async || Redirect::to("/console"));
    Router::new()
        .route("/", to_worlds.clone())
        .route("/console/", to_worlds)
        .route("/console", get(entrance::worlds))
        .route("/console/-/assets/{name}", get(assets::serve))
        .route(
            "/console/-/sign-in",
            get(entrance::follow_link).post(entrance::sign_in),
        )
        .route("/console/-/sign-out", post(entrance::sign_out))
        .route("/console/{world}", get(economy::page))
        .route("/console/{world}/", get(economy::page))
        .route("/console/{world}/players", get(players::page))
        .route("/console/{world}/players/{id}", get(player::page))
        .route(
            "/console/{world}/actions/{id}",
            get(receipt::page).post(receipt::verify),
        )
        .route("/console/{world}/towns", get(towns::page))
        .route("/console/{world}/towns/{id}", get(town::page))
        .route("/console/{world}/leaderboards", get(leaderboards::page))
        .route("/console/{world}/farmers", get(farmers::page))
        .route("/console/{world}/feed", get(feed::page))
        .route("/console/{world}/rules", get(rules::page))
        .route("/console/{world}/rules/changes", get(rules::changes))
        .route(
            "/console/{world}/whatif",
            get(whatif::editor).post(whatif::start),
        )
        .route("/console/{world}/whatif/{id}", get(whatif::result))
        .route("/console/{world}/runs/{id}/cancel", post(replays::cancel))
        .route("/console/{world}/health", get(health::page))
        .fallback(async || PageError::no_page())
        .method_not_allowed_fallback(async || {
            PageError::new(
                StatusCode::METHOD_NOT_ALLOWED,
                "wrong_method",
                "the page does not take this method",
            )
        })
        .layer(middleware::from_fn(refuse_other_sites))
        .layer(middleware::from_fn(finish_response))
        .with_state(console)
}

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
    if let Some(error) = response
        .extensions_mut()
        .remove::<PageError>()
        .filter(|_| wants_page)
    {
        response = error.as_page(return_to.as_deref());
    }
    for (name, value) in HEADERS {
        response
            .headers_mut()
            .entry(name)
            .or_insert(HeaderValue::from_static(value));
    }
    response
}

async fn refuse_other_sites(request: Request, next: Next) -> Response {
    if request.method().is_safe() || is_from_this_site(request.headers()) {
        next.run(request).await
    } else {
        PageError::forbidden("this form was not sent from the console's own pages").into_response()
    }
}

/// Browsers set these headers themselves. `Sec-Fetch-Site` is left out over plain HTTP, loopback aside.
fn is_from_this_site(headers: &HeaderMap) -> bool {
    match (
        header_text(headers, "sec-fetch-site"),
        header_text(headers, "origin"),
    ) {
        (Some(site), _) => site == "same-origin",
        (None, Some(origin)) => origin
            .split_once("://")
            .is_some_and(|(_, host)| Some(host) == header_text(headers, "host")),
        // A program, which has no cookie that another site could borrow.
        (None, None) => !headers.contains_key(header::COOKIE),
    }
}

pub(crate) fn header_text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}
