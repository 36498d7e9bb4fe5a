//! Every route, with who may use it. The router and the OpenAPI document are both made from this table.

use std::sync::{Arc, LazyLock};

use aide::axum::routing::{ApiMethodRouter, delete, get, get_with, post_with};
use axum::{
    Router,
    http::header::CONTENT_TYPE,
    middleware,
    routing::{MethodRouter, any_service},
};
use serde_json::{Map, Value};

use crate::{
    access::{self, Access},
    api::{asyncapi, openapi, route::Route},
    cors, feed, forks, keys,
    problem::{Problem, ProblemReason},
    publish,
    reads::{boards, books, calculations, goods, players, reversals, sims, towns},
    schemas::operation::{Describe, JSON},
    state::Gateway,
    status, support, tickets,
};

static OPENAPI: LazyLock<String> = LazyLock::new(|| openapi::document(table).to_string());
static ASYNCAPI: LazyLock<String> = LazyLock::new(|| asyncapi::document().to_string());

pub(crate) fn table() -> Vec<Route> {
    let own = [
        Route {
            name: "publish",
            summary: "Stores events, in order",
            path: "/v1/events",
            access: Access::Publish,
            handler: post_with(publish::http::events, publish::http::describe),
            problems: &[ProblemReason::InProgress],
        },
        Route {
            name: "feed",
            summary: "What follows from the world's events, as it happens",
            path: "/v1/worlds/{world}/feed",
            access: Access::Follow,
            handler: get_with(feed::open, feed::describe),
            problems: &[ProblemReason::LogRewritten],
        },
        Route {
            name: "createTicket",
            summary: "Makes a short-lived ticket to one player's feed, for a browser",
            path: "/v1/worlds/{world}/tickets",
            access: Access::Read,
            handler: post_with(tickets::create, tickets::describe),
            problems: &[],
        },
        Route {
            name: "fork",
            summary: "Copies the world, as it stood at a time, into a new one",
            path: "/v1/worlds/{world}/forks",
            access: Access::Fork,
            handler: post_with(forks::create, forks::describe),
            problems: &[
                ProblemReason::WorldExists,
                ProblemReason::LogRewritten,
                ProblemReason::InProgress,
            ],
        },
        Route {
            name: "player",
            summary: "A player's state",
            path: "/v1/worlds/{world}/players/{player}",
            access: Access::Read,
            handler: get(players::state),
            problems: &[],
        },
        Route {
            name: "wealthLeaderboard",
            summary: "Players by wallet",
            path: "/v1/worlds/{world}/leaderboards/wealth",
            access: Access::Read,
            handler: get(boards::wealth),
            problems: &[],
        },
        Route {
            name: "xpLeaderboard",
            summary: "Players by XP: `kind` is `professions` or `skills`",
            path: "/v1/worlds/{world}/leaderboards/{kind}/{id}",
            access: Access::Read,
            handler: get(boards::by_xp),
            problems: &[],
        },
        Route {
            name: "rules",
            summary: "The current rule book",
            path: "/v1/worlds/{world}/rules",
            access: Access::Read,
            handler: get(books::rules),
            problems: &[],
        },
        Route {
            name: "professions",
            summary: "The professions, with their actions, masteries and abilities",
            path: "/v1/worlds/{world}/professions",
            access: Access::Read,
            handler: get(books::professions),
            problems: &[],
        },
        Route {
            name: "shop",
            summary: "What the shop sells and buys",
            path: "/v1/worlds/{world}/shop",
            access: Access::Read,
            handler: get(goods::shop),
            problems: &[],
        },
        Route {
            name: "market",
            summary: "Each item's best prices",
            path: "/v1/worlds/{world}/market",
            access: Access::Read,
            handler: get(goods::market),
            problems: &[],
        },
        Route {
            name: "orderBook",
            summary: "One item's best prices and depth",
            path: "/v1/worlds/{world}/market/{item}",
            access: Access::Read,
            handler: get(goods::depth),
            problems: &[],
        },
        Route {
            name: "auctions",
            summary: "The open auctions",
            path: "/v1/worlds/{world}/auctions",
            access: Access::Read,
            handler: get(goods::auctions),
            problems: &[],
        },
        Route {
            name: "group",
            summary: "A group's holdings, members and charges",
            path: "/v1/worlds/{world}/groups/{group}",
            access: Access::Read,
            handler: get(goods::group),
            problems: &[],
        },
        Route {
            name: "instance",
            summary: "A unique item, and who has had it",
            path: "/v1/worlds/{world}/instances/{instance}",
            access: Access::Read,
            handler: get(goods::instance),
            problems: &[],
        },
        Route {
            name: "playerInstances",
            summary: "A player's unique items",
            path: "/v1/worlds/{world}/players/{player}/instances",
            access: Access::Read,
            handler: get(goods::instances),
            problems: &[],
        },
        Route {
            name: "calculate",
            summary: "A calculation from the world's preset",
            path: "/v1/worlds/{world}/calc/{calculation}",
            access: Access::Read,
            handler: get(calculations::calculate),
            problems: &[],
        },
        Route {
            name: "town",
            summary: "A town's state",
            path: "/v1/worlds/{world}/towns/{town}",
            access: Access::Read,
            handler: get(towns::state),
            problems: &[],
        },
        Route {
            name: "forecast",
            summary: "Tonight, if nobody acts",
            path: "/v1/worlds/{world}/towns/{town}/forecast",
            access: Access::Read,
            handler: get(towns::forecast),
            problems: &[],
        },
        Route {
            name: "map",
            summary: "The tiles that a resident has seen",
            path: "/v1/worlds/{world}/towns/{town}/map/{player}",
            access: Access::Read,
            handler: get(towns::map),
            problems: &[],
        },
        Route {
            name: "sims",
            summary: "The sims and parties in a region",
            path: "/v1/worlds/{world}/regions/{region}/sims",
            access: Access::Read,
            handler: get(sims::in_region),
            problems: &[],
        },
        Route {
            name: "planReversals",
            summary: "What reversing an event, a player or a key would undo. It changes nothing",
            path: "/v1/worlds/{world}/reversals/plan",
            access: Access::Reverse,
            handler: get(reversals::plan),
            problems: &[],
        },
        Route {
            name: "keys",
            summary: "The keys, without their tokens",
            path: "/v1/keys",
            access: Access::ManageKeys,
            handler: get(keys::list),
            problems: &[],
        },
        Route {
            name: "createKey",
            summary: "Makes a key",
            path: "/v1/keys",
            access: Access::ManageKeys,
            handler: post_with(keys::create, keys::describe_create),
            problems: &[ProblemReason::KeyExists],
        },
        Route {
            name: "revokeKey",
            summary: "Revokes a key at once",
            path: "/v1/keys/{key}",
            access: Access::ManageKeys,
            handler: delete(keys::revoke),
            problems: &[],
        },
        Route {
            name: "status",
            summary: "How far each service has come",
            path: "/v1/status",
            access: Access::Read,
            handler: get(status::report),
            problems: &[],
        },
        Route {
            name: "health",
            summary: "Whether the gateway runs",
            path: "/healthz",
            access: Access::Open,
            handler: get(async || "ok\n"),
            problems: &[],
        },
        Route {
            name: "readiness",
            summary: "Whether the gateway can store events",
            path: "/readyz",
            access: Access::Open,
            handler: get(status::ready),
            problems: &[ProblemReason::Unavailable],
        },
        Route {
            name: "metrics",
            summary: "Counts and lags, for Prometheus",
            path: "/metrics",
            access: Access::Open,
            handler: get_with(status::metrics, status::describe_metrics),
            problems: &[],
        },
        Route {
            name: "openapi",
            summary: "This document",
            path: "/openapi.json",
            access: Access::Open,
            handler: document(&OPENAPI),
            problems: &[],
        },
        Route {
            name: "asyncapi",
            summary: "The AsyncAPI document for the NATS subjects",
            path: "/asyncapi.json",
            access: Access::Open,
            handler: document(&ASYNCAPI),
            problems: &[],
        },
    ];
    own.into_iter().chain(support::routes()).collect()
}

pub(crate) fn router(gateway: Arc<Gateway>) -> Router {
    let mut router = Router::new();
    for route in table() {
        let mut handler = MethodRouter::from(route.handler);
        if route.access != Access::Open {
            let state = (gateway.clone(), route.access);
            handler = handler.route_layer(middleware::from_fn_with_state(state, access::guard));
        }
        router = router.route(route.path, handler);
    }
    router
        .fallback(async || Problem::not_found("there is no such route"))
        .method_not_allowed_fallback(async || {
            ProblemReason::WrongMethod.because("the route does not take this method")
        })
        .layer(middleware::from_fn(cors::allow_any_origin))
        .with_state(gateway)
}

/// The console checks who asks for these, and no other site may read them.
pub(crate) fn console_pages(console: Option<Router>) -> Router {
    let paths = ["/", "/console", "/console/", "/console/{*page}"];
    console.map_or_else(Router::new, |console| {
        let add = |router: Router, path| router.route_service(path, any_service(console.clone()));
        paths.into_iter().fold(Router::new(), add)
    })
}

fn document(text: &'static LazyLock<String>) -> ApiMethodRouter<Arc<Gateway>> {
    get_with(
        async move || ([(CONTENT_TYPE, JSON)], text.as_str()),
        |operation| operation.reply::<Map<String, Value>>(200, JSON, "The document"),
    )
}
