//! Every route, with who may use it. The router and the OpenAPI document are both made from this table.

use std::sync::Arc;

use axum::{Router, http::StatusCode, middleware};
use tollgate_host::metrics;
use tollgate_protocol::{key::Key, status::StackStatus};

use crate::{
    Gateway,
    access::{self, Access},
    api::{self, Route, states},
    feed, keys,
    problem::{Problem, ProblemReason as Reason},
    publish::{self, Published},
    reads::{PageParameters, boards, books, players, sims, towns},
    status,
};

const BODY_PROBLEMS: &[Reason] = &[Reason::TooSlow, Reason::TooLarge, Reason::UnknownEncoding];

pub(crate) fn table() -> Vec<Route> {
    vec![
        Route::post("/v1/events", Access::Publish, publish::http::events)
            .named("publish", "Stores events, in order")
            .parameters::<publish::http::Parameters>()
            .body::<api::Batch>()
            .gives::<Published>()
            .with_statuses(&[
                StatusCode::OK,
                StatusCode::MULTI_STATUS,
                StatusCode::UNPROCESSABLE_ENTITY,
            ])
            .problems(BODY_PROBLEMS),
        Route::get("/v1/worlds/{world}/feed", Access::Read, feed::open)
            .named(
                "feed",
                "What follows from the world's events, as it happens",
            )
            .parameters::<feed::Parameters>()
            .gives_as::<api::FeedEvent>(feed::MEDIA_TYPE)
            .problems(&[Reason::LogRewritten]),
        Route::get(
            "/v1/worlds/{world}/players/{player}",
            Access::Read,
            players::state,
        )
        .named("player", "A player's state")
        .gives::<states::Player>(),
        Route::get(
            "/v1/worlds/{world}/leaderboards/wealth",
            Access::Read,
            boards::wealth,
        )
        .named("wealthLeaderboard", "Players by wallet")
        .parameters::<boards::BoardParameters>()
        .gives::<states::Leaderboard>(),
        Route::get(
            "/v1/worlds/{world}/leaderboards/{kind}/{id}",
            Access::Read,
            boards::by_xp,
        )
        .named(
            "xpLeaderboard",
            "Players by XP: `kind` is `professions` or `skills`",
        )
        .parameters::<boards::BoardParameters>()
        .gives::<states::Leaderboard>(),
        Route::get("/v1/worlds/{world}/rules", Access::Read, books::rules)
            .named("rules", "The current rule book")
            .gives::<states::Rules>(),
        Route::get(
            "/v1/worlds/{world}/professions",
            Access::Read,
            books::professions,
        )
        .named(
            "professions",
            "The professions, with their actions, masteries and abilities",
        )
        .parameters::<PageParameters>()
        .gives::<states::Professions>(),
        Route::get(
            "/v1/worlds/{world}/calc/{calculation}",
            Access::Read,
            books::calculation,
        )
        .named("calculate", "A calculation from the world's preset")
        .parameters::<books::Arguments>()
        .gives::<states::Calculation>(),
        Route::get(
            "/v1/worlds/{world}/towns/{town}",
            Access::Read,
            towns::state,
        )
        .named("town", "A town's state")
        .parameters::<PageParameters>()
        .gives::<states::Town>(),
        Route::get(
            "/v1/worlds/{world}/towns/{town}/forecast",
            Access::Read,
            towns::forecast,
        )
        .named("forecast", "Tonight, if nobody acts")
        .gives::<states::Forecast>(),
        Route::get(
            "/v1/worlds/{world}/towns/{town}/map/{player}",
            Access::Read,
            towns::map,
        )
        .named("map", "The tiles that a resident has seen")
        .gives::<states::Map>(),
        Route::get(
            "/v1/worlds/{world}/regions/{region}/sims",
            Access::Read,
            sims::in_region,
        )
        .named("sims", "The sims and parties in a region")
        .parameters::<sims::RegionParameters>()
        .gives::<states::Region>(),
        Route::get("/v1/keys", Access::ManageKeys, keys::list)
            .named("keys", "The keys, without their tokens")
            .gives::<keys::Keys>(),
        Route::post("/v1/keys", Access::ManageKeys, keys::create)
            .named("createKey", "Makes a key")
            .body::<Key>()
            .gives::<keys::NewKey>()
            .with_statuses(&[StatusCode::CREATED])
            .problems(BODY_PROBLEMS)
            .problems(&[Reason::KeyExists]),
        Route::delete("/v1/keys/{key}", Access::ManageKeys, keys::revoke)
            .named("revokeKey", "Revokes a key at once")
            .gives::<Key>(),
        Route::get("/v1/status", Access::Read, status::report)
            .named("status", "How far each service has come")
            .gives::<StackStatus>(),
        Route::get("/healthz", Access::Open, async || "ok\n")
            .named("health", "Whether the gateway runs"),
        Route::get("/readyz", Access::Open, status::ready)
            .named("readiness", "Whether the gateway can store events")
            .problems(&[Reason::Unavailable]),
        Route::get("/metrics", Access::Open, status::metrics)
            .named("metrics", "Counts and lags, for Prometheus")
            .gives_as::<String>(metrics::CONTENT_TYPE),
        Route::get("/openapi.json", Access::Open, api::serve_openapi)
            .named("openapi", "This document")
            .gives::<states::Document>(),
        Route::get("/asyncapi.json", Access::Open, api::serve_asyncapi)
            .named("asyncapi", "The AsyncAPI document for the NATS subjects")
            .gives::<states::Document>(),
    ]
}

pub(crate) fn router(gateway: Arc<Gateway>) -> Router {
    let mut router = Router::new();
    for Route {
        path,
        access,
        mut handler,
        ..
    } in table()
    {
        if access != Access::Open {
            handler = handler.route_layer(middleware::from_fn_with_state(
                (gateway.clone(), access),
                access::guard,
            ));
        }
        router = router.route(path, handler);
    }
    router
        .fallback(async || Problem::not_found("there is no such route"))
        .method_not_allowed_fallback(async || {
            Reason::WrongMethod.because("the route does not take this method")
        })
        .layer(middleware::from_fn(access::allow_any_origin))
        .with_state(gateway)
}
