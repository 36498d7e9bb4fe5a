//! The routes, and the token that guards them.

use std::sync::Arc;

use axum::{
    Router,
    extract::{Request, State},
    http::{StatusCode, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
    routing::{get, post},
};

use crate::{
    Gateway, body,
    problem::Problem,
    publish,
    reads::{boards, books, players, towns},
    status,
};

/// The key that a request came with.
#[derive(Clone)]
pub(crate) struct Key(pub Arc<tollgate_engine::admission::Key>);

pub(crate) fn router(gateway: Arc<Gateway>) -> Router {
    Router::new()
        .route("/v1/events", post(publish::events))
        .route("/v1/status", get(status::report))
        .route("/v1/worlds/{world}/players/{player}", get(players::state))
        .route("/v1/worlds/{world}/leaderboards/wealth", get(boards::wealth))
        .route("/v1/worlds/{world}/leaderboards/{kind}/{id}", get(boards::by_xp))
        .route("/v1/worlds/{world}/rules", get(books::rules))
        .route("/v1/worlds/{world}/professions", get(books::professions))
        .route("/v1/worlds/{world}/calc/{calculation}", get(books::calculation))
        .route("/v1/worlds/{world}/towns/{town}", get(towns::state))
        .route("/v1/worlds/{world}/towns/{town}/forecast", get(towns::forecast))
        .route("/v1/worlds/{world}/towns/{town}/map/{player}", get(towns::map))
        .route_layer(middleware::from_fn_with_state(gateway.clone(), require_key))
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(status::ready))
        .fallback(async || Problem::not_found("there is no such route"))
        .method_not_allowed_fallback(async || {
            Problem::new(
                StatusCode::METHOD_NOT_ALLOWED,
                "wrong_method",
                "the route does not take this method",
            )
        })
        .with_state(gateway)
}

async fn require_key(State(gateway): State<Arc<Gateway>>, mut request: Request, next: Next) -> Response {
    let credentials = request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
    let bearer = credentials
        .and_then(|text| text.split_once(' '))
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    let detail = match bearer.map(|(_, token)| gateway.control.key_of(token.trim())) {
        Some(Some(key)) => {
            request.extensions_mut().insert(Key(key));
            return next.run(request).await;
        }
        Some(None) => "the token is not one of this gateway's",
        None => "send the header `Authorization: Bearer TOKEN`",
    };
    body::discard(request).await;
    Problem::new(StatusCode::UNAUTHORIZED, "unauthorized", detail).into_response()
}
