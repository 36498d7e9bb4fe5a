//! Which page answers at each URL.

use axum::{
    Router,
    http::StatusCode,
    middleware::from_fn,
    response::Redirect,
    routing::{get, post},
};

use crate::{
    assets,
    error::PageError,
    middleware::{finish_response, refuse_other_sites},
    pages::{
        alerts, desk, economy, farmers, feed, group, groups, health, instance, item, leaderboards,
        market, player, players, receipt, replays, rules, sign_in, story, suspects, town, towns,
        trace, whatif, worlds,
    },
    state::Console,
};

impl Console {
    /// Paths that belong to no world are under `/console/-/`. They end in names that no world's
    /// page has, so a world may be called `-`.
    pub fn router(&self) -> Router {
        let to_worlds = get(async || Redirect::to("/console"));
        Router::new()
            .route("/", to_worlds.clone())
            .route("/console/", to_worlds)
            .route("/console", get(worlds::page))
            .route("/console/-/assets/{name}", get(assets::serve))
            .route(
                "/console/-/sign-in",
                get(sign_in::follow_link).post(sign_in::submit),
            )
            .route("/console/-/sign-out", post(sign_in::sign_out))
            .route("/console/{world}", get(economy::page))
            .route("/console/{world}/", get(economy::page))
            .route("/console/{world}/players", get(players::page))
            .route("/console/{world}/players/{id}", get(player::page))
            .route(
                "/console/{world}/actions/{id}",
                get(receipt::page).post(receipt::verify),
            )
            .route("/console/{world}/market", get(market::page))
            .route("/console/{world}/items/{id}", get(item::page))
            .route("/console/{world}/instances/{id}", get(instance::page))
            .route("/console/{world}/groups", get(groups::page))
            .route("/console/{world}/groups/{id}", get(group::page))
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
            .merge(alerts::routes())
            .merge(desk::routes())
            .merge(story::routes())
            .merge(suspects::routes())
            .merge(trace::routes())
            .fallback(async || PageError::no_page())
            .method_not_allowed_fallback(async || {
                PageError::new(
                    StatusCode::METHOD_NOT_ALLOWED,
                    "wrong_method",
                    "the page does not take this method",
                )
            })
            .layer(from_fn(refuse_other_sites))
            .layer(from_fn(finish_response))
            .with_state(self.clone())
    }
}
