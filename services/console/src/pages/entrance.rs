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
    format::count,
    layout,
    params::{Params, escaped},
    session::{self, Viewer},
    trouble::Trouble,
    visit::Reply,
    widgets::{Paging, empty},
};

const SIGN_IN: &str = "/console/-/sign-in";
const WORLDS_A_PAGE: usize = 12;

#[derive(Deserialize)]
struct World {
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
) -> Reply {
    let Viewer { key, .. } = Viewer::of_request(&console, &headers).await?;
    let params = Params::parse(query.unwrap_or_default().as_bytes())?;
    let paging = Paging::of(&params, "page", WORLDS_A_PAGE)?;
    let listed = Vec::from_iter(key.worlds.iter().map(|world| world.as_str()));
    let sql = "SELECT world, clock, day, coalesce(inputs, 0) AS inputs FROM worlds LEFT JOIN latest USING (world)
               WHERE $1 OR world = ANY ($2) OR starts_with(world, $3) ORDER BY inputs DESC, world LIMIT $4 OFFSET $5";
    let store = console.pool.lend().await?;
    let prefix = key.create_prefix.as_deref();
    let mut worlds: Vec<World> = store
        .rows(
            sql,
            &[
                &key.all_worlds,
                &listed,
                &prefix,
                &paging.limit,
                &paging.offset,
            ],
        )
        .await?;
    let address = |world: &World| format!("/console/{}", escaped(&world.world));
    if let ([only], None, 0) = (&worlds[..], params.get("all"), paging.offset) {
        return Ok(Redirect::to(&address(only)).into_response());
    }
    let pager = paging.cut(&params, &mut worlds);
    let body = html! {
        header { h1 { "Worlds" } (layout::sign_out()) }
        @if worlds.is_empty() {
            (empty("No worlds yet", html! { "A world shows here once it has had its " code { "world.created" } " event, if this key is for it." }))
        }
        ul.worlds {
            @for world in &worlds {
                li { a href=(address(world)) {
                    bdi { (world.world) }
                    small { "Day " (world.day) " · " (world.clock) " clock · " (count(world.inputs)) @if world.inputs == 1 { " event" } @else { " events" } }
                } }
            }
        }
        (pager)
    };
    Ok(layout::plain("Worlds", body).into_response())
}

/// `asked` is the page that needed a sign-in.
pub(crate) fn form(why: &Markup, asked: Option<&str>) -> Markup {
    html! {
        h1 { "Sign in" }
        p { (why) }
        form.stack method="post" action=(SIGN_IN) {
            input type="hidden" name="next" value=[asked];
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
) -> Reply {
    let params = Params::parse(query.unwrap_or_default().as_bytes())?;
    let Some(pass) = params.get("pass") else {
        return Ok(Redirect::to("/console").into_response());
    };
    Ok(admit(
        &Viewer::of_link(&console, pass).await?,
        &params,
        &headers,
    ))
}

pub(crate) async fn sign_in(
    State(console): State<Console>,
    headers: HeaderMap,
    body: Body,
) -> Reply {
    let form = Params::of_form(body).await?;
    let viewer = Viewer::of_token(&console, form.get("token").unwrap_or_default()).await;
    // As a page whoever asks, so that a second try still leads where the first was going.
    Ok(viewer.map_or_else(
        |trouble: Trouble| trouble.as_page(form.get("next")),
        |viewer| admit(&viewer, &form, &headers),
    ))
}

pub(crate) async fn sign_out(headers: HeaderMap) -> Response {
    (
        [(SET_COOKIE, session::no_cookie(&headers))],
        Redirect::to("/console"),
    )
        .into_response()
}

/// `next` comes from whoever made the link, so it may only name a page of the console.
fn admit(viewer: &Viewer, params: &Params, headers: &HeaderMap) -> Response {
    let is_own_page = |next: &&str| {
        next.starts_with("/console/")
            && !next.starts_with(SIGN_IN)
            && next.bytes().all(|byte| byte.is_ascii_graphic())
    };
    let next = params.get("next").filter(is_own_page).unwrap_or("/console");
    ([(SET_COOKIE, viewer.cookie(headers))], Redirect::to(next)).into_response()
}
