//! Signing in and out.

use axum::{
    body::Body,
    extract::{RawQuery, State},
    http::{HeaderMap, header::SET_COOKIE},
    response::{IntoResponse, Redirect, Response},
};

use crate::{
    error::PageError,
    layout::error_page,
    params::Params,
    request::PageResult,
    session::{self, SIGN_IN_PATH, Viewer},
    state::Console,
};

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

pub(crate) async fn submit(
    State(console): State<Console>,
    headers: HeaderMap,
    body: Body,
) -> PageResult {
    let form = Params::of_form(body).await?;
    let viewer = Viewer::of_token(&console, form.get("token").unwrap_or_default()).await;
    // A failure is always an HTML page, whatever `Accept` says, so that the form keeps `next` for a
    // second try.
    Ok(viewer.map_or_else(
        |error: PageError| error_page(&error, form.get("next")),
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
            && !next.starts_with(SIGN_IN_PATH)
            && next.bytes().all(|byte| byte.is_ascii_graphic())
    };
    let next = params.get("next").filter(is_own_page).unwrap_or("/console");
    ([(SET_COOKIE, viewer.cookie(headers))], Redirect::to(next)).into_response()
}
