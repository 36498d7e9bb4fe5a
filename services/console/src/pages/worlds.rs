//! Choosing a world.

use axum::{
    extract::{RawQuery, State},
    http::HeaderMap,
    response::{IntoResponse, Redirect},
};
use maud::html;
use serde::Deserialize;

use crate::{
    format::count,
    layout,
    params::{Params, percent_encode},
    request::PageResult,
    session::Viewer,
    state::Console,
    widgets::{Pagination, empty_state},
};

const WORLDS_PER_PAGE: usize = 12;

#[derive(Deserialize)]
struct WorldRow {
    world: String,
    clock: String,
    day: u64,
    inputs: u64,
}

/// Lists the key's worlds. If there is only one, it redirects there, unless `?all` is set.
pub(crate) async fn page(
    State(console): State<Console>,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
) -> PageResult {
    let Viewer { key, .. } = Viewer::of_request(&console, &headers).await?;
    let params = Params::parse(query.unwrap_or_default().as_bytes())?;
    let pagination = Pagination::of(&params, "page", WORLDS_PER_PAGE)?;
    let listed = Vec::from_iter(key.worlds.iter().map(|world| world.as_str()));
    let sql = "SELECT world, clock, day, coalesce(inputs, 0) AS inputs FROM worlds
        LEFT JOIN latest USING (world)
        WHERE $1 OR world = ANY ($2) OR starts_with(world, $3)
        ORDER BY inputs DESC, world LIMIT $4 OFFSET $5";
    let db = console.pool.acquire().await?;
    let prefix = key.create_prefix.as_deref();
    let mut worlds: Vec<WorldRow> = db
        .rows(
            sql,
            &[
                &key.all_worlds,
                &listed,
                &prefix,
                &pagination.limit,
                &pagination.offset,
            ],
        )
        .await?;
    let url = |world: &WorldRow| format!("/console/{}", percent_encode(&world.world));
    if let ([only], None, 0) = (&worlds[..], params.get("all"), pagination.offset) {
        return Ok(Redirect::to(&url(only)).into_response());
    }
    let pager = pagination.trim_and_link(&params, &mut worlds);
    let body = html! {
        header { h1 { "Worlds" } (layout::sign_out()) }
        @if worlds.is_empty() {
            (empty_state(
                "No worlds yet",
                html! {
                    "A world shows here once it has had its " code { "world.created" }
                    " event, if this key is for it."
                },
            ))
        }
        ul.worlds {
            @for world in &worlds {
                li { a href=(url(world)) {
                    bdi { (world.world) }
                    small {
                        "Day " (world.day) " · " (world.clock) " clock · " (count(world.inputs))
                        @if world.inputs == 1 { " event" } @else { " events" }
                    }
                } }
            }
        }
        (pager)
        @if key.manages_keys() { p { a href=(layout::KEYS_PATH) { "Manage keys" } } }
    };
    Ok(layout::plain_page("Worlds", body).into_response())
}
