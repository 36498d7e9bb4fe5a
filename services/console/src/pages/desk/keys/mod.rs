//! Keys, for an admin of all worlds: listing, creating and revoking them.

mod form;
mod lists;

use std::{sync::Arc, time::Duration};

use axum::{
    Router,
    body::Body,
    extract::{FromRequestParts, Path},
    http::{Method, request::Parts},
    response::{IntoResponse, Redirect, Response},
    routing::get,
};
use maud::{Markup, html};
use serde_json::{Value, json};
use tollgate_control::key_history::KeyHistoryFilter;
use tollgate_events::{Id, diagnose::quote};
use tollgate_protocol::key::Key;

use super::fields::{Fault, Form, form_id, new_form_id, post_form, read, sent_before};
use crate::{
    error::PageError,
    layout::{KEYS_PATH, plain_page, wide_page},
    params::{Params, percent_encode},
    request::PageResult,
    session::Viewer,
    state::Console,
    widgets::card,
};

/// A change to the keys is one append, so the page waits for it. This is under the gateway's wait for the console.
const PATIENCE: Duration = Duration::from_secs(20);

/// One request by someone who may manage keys.
struct AdminRequest {
    console: Console,
    key: Arc<Key>,
    params: Params,
}

pub(super) fn routes() -> Router<Console> {
    Router::new()
        .route(KEYS_PATH, get(list).post(create))
        .route(&format!("{KEYS_PATH}/created/{{id}}"), get(created))
        .route(
            &format!("{KEYS_PATH}/revoke"),
            get(confirm_revoking).post(revoke),
        )
}

impl FromRequestParts<Console> for AdminRequest {
    type Rejection = PageError;

    async fn from_request_parts(parts: &mut Parts, console: &Console) -> Result<Self, PageError> {
        let Viewer { key, .. } = Viewer::of_request(console, &parts.headers).await?;
        if !key.manages_keys() {
            return Err(PageError::forbidden(
                "only an admin of all worlds manages keys",
            ));
        }
        Ok(Self {
            console: console.clone(),
            key,
            params: Params::parse(parts.uri.query().unwrap_or_default().as_bytes())?,
        })
    }
}

impl AdminRequest {
    /// Makes the change once, however often its form is sent.
    async fn change(
        &self,
        name: &str,
        typed: &Params,
        (method, path): (Method, String),
        body: Option<Value>,
    ) -> Result<(), Fault> {
        let gateway = self.console.gateway.clone();
        let key = self.key.clone();
        let work = async move { gateway.call(&key, method, &path, body.as_ref()).await };
        let call = self.console.calls.start(&self.key, name, typed, work)?;
        if call.form != *typed {
            return Err(sent_before());
        }
        let late =
            || PageError::unavailable("the gateway has not answered yet; send the form again");
        call.wait::<Value>(PATIENCE).await.ok_or_else(late)??;
        Ok(())
    }

    async fn page(&self, id: &Id, form: Form<'_>) -> PageResult {
        let control = &self.console.control;
        control.catch_up().await?;
        let filter = KeyHistoryFilter {
            key: read(&self.params, "key").map_err(|fault| fault.error)?,
            before: self.params.number("before")?,
        };
        let body = html! {
            // After an error the form comes first, so that the error is in sight.
            @if form.fault.is_none() { div #keys { (card("In use", lists::keys(&control.keys()))) } }
            (card("New key", form::draw(id, form)))
            div #key-history { (card("History", lists::history(&control.key_history(&filter), &self.params))) }
        };
        let lead = "A key is a name, a role and some worlds. Its token is shown once.";
        Ok((form.status(), wide_page("Keys", lead, body)).into_response())
    }
}

async fn list(request: AdminRequest) -> PageResult {
    request
        .page(&new_form_id()?, Form::new(&request.params, None))
        .await
}

async fn create(request: AdminRequest, body: Body) -> PageResult {
    let typed = Params::of_form(body).await?;
    let id = form_id(&typed)?;
    let url = created_url(&id);
    let made = match form::read_key(&typed) {
        Ok(key) => {
            request
                .change(
                    &url,
                    &typed,
                    (Method::POST, "/v1/keys".into()),
                    Some(json!(key)),
                )
                .await
        }
        Err(fault) => Err(fault),
    };
    let Err(fault) = made else {
        return Ok(Redirect::to(&url).into_response());
    };
    // The same id finds a key that was made after the wait ended, and its token.
    let id = if fault.error.status.is_server_error() {
        id
    } else {
        new_form_id()?
    };
    request.page(&id, Form::new(&typed, Some(&fault))).await
}

fn created_url(id: &str) -> String {
    format!("{KEYS_PATH}/created/{}", percent_encode(id))
}

async fn created(request: AdminRequest, Path(id): Path<String>) -> PageResult {
    let call = request.console.calls.find(&request.key, &created_url(&id));
    let gone = || {
        PageError::not_found(
            "the console no longer has this key's token; if you did not copy it, revoke the key and create it again",
        )
    };
    let call = call.ok_or_else(gone)?;
    let key: Value = call.wait(PATIENCE).await.ok_or_else(gone)??;
    let name = key["key"].as_str().unwrap_or_default();
    let body = html! {
        h1 { "The key " bdi { (name) } " is made" }
        @if let Some(Value::String(token)) = call.take_secret("token") {
            p { "Copy its token now. This is the only time that it is shown." }
            pre #new-token { (token) }
        } @else {
            p #shown.fault role="alert" {
                "Its token has been shown once, and is not kept. If you did not copy it, "
                a href={ (KEYS_PATH) "/revoke?key=" (name) } { "revoke the key" } " and create it again."
            }
        }
        p { (back()) }
    };
    Ok(plain_page("New key", body).into_response())
}

async fn confirm_revoking(request: AdminRequest) -> PageResult {
    revoking_page(&request, Form::new(&request.params, None))
}

async fn revoke(request: AdminRequest, body: Body) -> PageResult {
    let typed = Params::of_form(body).await?;
    let name = format!("{KEYS_PATH}/revoke/{}", form_id(&typed)?);
    let path = format!("/v1/keys/{}", percent_encode(key_in(&typed)?));
    match request
        .change(&name, &typed, (Method::DELETE, path), None)
        .await
    {
        Ok(()) => Ok(Redirect::to(&format!("{KEYS_PATH}#key-history")).into_response()),
        Err(fault) => revoking_page(&request, Form::new(&typed, Some(&fault))),
    }
}

fn revoking_page(request: &AdminRequest, form: Form) -> Result<Response, PageError> {
    let name = key_in(form.typed)?;
    if request.console.control.key_named(name).is_none() {
        return Err(PageError::not_found(format!(
            "there is no key {}",
            quote(name)
        )));
    }
    let fields = html! {
        (form.fault())
        (form.hidden(&["key"]))
        div.buttons { button #confirm.primary.danger { "Revoke" } (back()) }
    };
    let body = html! {
        h1 { "Revoke " bdi { (name) } "?" }
        p { "Its token stops working at once, and its feeds end. This cannot be undone." }
        @if name == request.key.name.as_str() { p.fault { "This is the key that you are signed in with." } }
        (post_form(&format!("{KEYS_PATH}/revoke"), &new_form_id()?, fields))
    };
    Ok((form.status(), plain_page("Revoke a key", body)).into_response())
}

fn key_in(params: &Params) -> Result<&str, PageError> {
    params
        .get("key")
        .ok_or_else(|| PageError::bad_request("name a `key`"))
}

fn back() -> Markup {
    html! { a #back.button href=(KEYS_PATH) { "Back to the keys" } }
}
