//! Signing in and out, and choosing a world.

use axum::{
    body::Body,
    extract::{RawQuery, State},
    http::{HeaderMap, header::SET_COOKIE},
    response::{IntoResponse, Redirect, Response},
};
use maud::{Markup, html};
use serde::Deserialize;

use crate::{
    Console,
    error::PageError,
    format::count,
    layout,
    params::{Params, percent_encode},
    request::PageResult,
    session::{self, Viewer},
    widgets::{Pagination, empty_state},
};

const SIGN_IN: &str = "/console/-/sign-in";
const WORLDS_PER_PAGE: usize = 12;

#[derive(Deserialize)]
struct WorldRow {
    world: String,
    clock: String,
    day: u64,
    inputs: u64,
}

/// With one world to choose from, it goes there, unless `all` asks for the list.
pub(crate) async fn worlds(
    State(console): State<Console>,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
) -> PageResult {
    let Viewer { key, .. } = Viewer::of_request(&console, &headers).await?;
    let params = Params::parse(query.unwrap_or_default().as_bytes())?;
    let pagination = Pagination::of(&params, "page", WORLDS_PER_PAGE)?;
    let listed = Vec::from_iter(key.worlds.iter().map(|world| world.as_str()));
    let sql = "SELECT world, clock, day, coalesce(inputs, 0) AS inputs FROM worlds LEFT JOIN latest USING (world)
               WHERE $1 OR world = ANY ($2) OR starts_with(world, $3) ORDER BY inputs DESC, world LIMIT $4 OFFSET $5";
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
            (empty_state("No worlds yet", html! { "A world shows here once it has had its " code { "world.created" } " event, if this key is for it." }))
        }
        ul.worlds {
            @for world in &worlds {
                li { a href=(url(world)) {
                    bdi { (world.world) }
                    small { "Day " (world.day) " · " (world.clock) " clock · " (count(world.inputs)) @if world.inputs == 1 { " event" } @else { " events" } }
                } }
            }
        }
        (pager)
    };
    Ok(layout::plain_page("Worlds", body).into_response())
}

/// `asked` is the page that needed a sign-in.
pub(crate) fn form(why: &Markup, return_to: Option<&str>) -> Markup {
    html! {
        h1 { "Sign in" }
        p { (why) }
        form.stack method="post" action=(SIGN_IN) {
            input type="hidden" name="next" value=[return_to];
            label { span { "Token" } input #token type="password" name="token" required autofocus autocomplete="current-password"; }
            button.primary { "Sign in" }
        }
        p.muted { "Or run " code { "tollgate console" } " for a link that signs you in." }
    }
}

pub(crate) async fn follow_link(
    State(console): State<Console>,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
) -> PageResult {
    let params = Params::parse(query.unwrap_or_default().as_bytes())?;
    let Some(pass) = params.get("pass") else {
        return Ok(Redirect::to("/console").into_response());
    };
    Ok(start_session(
        &Viewer::of_link(&console, pass).await?,
        &params,
        &headers,
    ))
}

pub(crate) async fn sign_in(
    State(console): State<Console>,
    headers: HeaderMap,
    body: Body,
) -> PageResult {
    let form = Params::of_form(body).await?;
    let viewer = Viewer::of_token(&console, form.get("token").unwrap_or_default()).await;
    // As a page whoever asks, so that a second try still leads where the first was going.
    Ok(viewer.map_or_else(
        |error: PageError| error.as_page(form.get("next")),
        |viewer| start_session(&viewer, &form, &headers),
    ))
}

pub(crate) async fn sign_out(headers: HeaderMap) -> Response {
    (
        [(SET_COOKIE, session::expired_cookie(&headers))],
        Redirect::to("/console"),
    )
        .into_response()
}

/// `next` comes from whoever made the link, so it may only name a page of the console.
fn start_session(viewer: &Viewer, params: &Params, headers: &HeaderMap) -> Response {
    let is_own_page = |next: &&str| {
        next.starts_with("/console/")
            && !next.starts_with(SIGN_IN)
            && next.bytes().all(|byte| byte.is_ascii_graphic())
    };
    let next = params.get("next").filter(is_own_page).unwrap_or("/console");
    ([(SET_COOKIE, viewer.cookie(headers))], Redirect::to(next)).into_response()
}
