//! Who may use each route.

use std::sync::Arc;

use axum::{
    RequestExt,
    extract::{RawPathParams, Request, State},
    http::header,
    middleware::Next,
    response::{IntoResponse, Response},
};
use tollgate_events::{Role, diagnose::quote};
use tollgate_protocol::key::Key;

use crate::{
    body,
    extract::parse_id,
    problem::{Problem, ProblemReason},
    state::Gateway,
    tickets::{self, Ticket},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    Open,
    /// Any key. As on every route that takes a key, it must have the world that the path names, if any.
    Read,
    /// As [`Self::Read`], or a ticket in place of the key.
    Follow,
    /// A key whose role may send `world.created`. The handler checks the new world's id.
    Fork,
    /// Any key but an analyst's. Each event is then checked by itself.
    Publish,
    /// Any key but a game's.
    Staff,
    /// A support or an admin key.
    Reverse,
    ManageKeys,
}

impl Gateway {
    /// The key that an `Authorization` header names.
    pub(crate) fn authenticate(&self, authorization: Option<&str>) -> Result<Arc<Key>, Problem> {
        let credentials = authorization.and_then(|text| text.split_once(' '));
        let Some((_, token)) =
            credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        else {
            return Err(ProblemReason::Unauthorized
                .because("send the header `Authorization: Bearer TOKEN`"));
        };
        let unknown =
            || ProblemReason::Unauthorized.because("the token is unknown, or has been revoked");
        self.control.key_of(token.trim()).ok_or_else(unknown)
    }

    /// Checks the key's role and worlds, and counts the request against its rate.
    pub(crate) fn authorize(
        &self,
        key: &Key,
        access: Access,
        world: Option<&str>,
    ) -> Result<(), Problem> {
        self.rates.admit(key)?;
        let forbidden = |what: &str| {
            Err(ProblemReason::Forbidden.because(format!(
                "the {} key {} {what}",
                key.role,
                quote(&key.name)
            )))
        };
        match (access, world) {
            (Access::Publish, _) if key.role == Role::Analyst => forbidden("only reads"),
            (Access::Staff, _) if key.role == Role::Game => {
                forbidden("cannot read this; that takes a support, an analyst or an admin key")
            }
            (Access::Reverse, _) if !key.is_staff() => {
                forbidden("cannot use the support desk; that takes a support or an admin key")
            }
            (Access::Fork, _) if !matches!(key.role, Role::Game | Role::Admin) => forbidden(
                "cannot create worlds; that takes an admin key, or a game key with a prefix",
            ),
            (Access::ManageKeys, _) if !key.manages_keys() => {
                forbidden("cannot manage keys; that takes an admin of all worlds")
            }
            (_, Some(world)) if !key.has_world(&parse_id("world", world)?) => {
                forbidden(&format!("is not for the world {}", quote(world)))
            }
            _ => Ok(()),
        }
    }
}

/// Adds the request's `Arc<Key>` and any [`Ticket`] to its extensions, or refuses it without buffering its body.
pub(crate) async fn guard(
    State((gateway, access)): State<(Arc<Gateway>, Access)>,
    mut request: Request,
    next: Next,
) -> Response {
    match admit(&gateway, access, &mut request).await {
        Ok(key) => {
            request.extensions_mut().insert(key);
            next.run(request).await
        }
        Err(problem) => {
            body::discard(request).await;
            problem.into_response()
        }
    }
}

async fn admit(
    gateway: &Gateway,
    access: Access,
    request: &mut Request,
) -> Result<Arc<Key>, Problem> {
    let segments = request.extract_parts::<RawPathParams>().await;
    let segments = segments.map_err(|rejection| Problem::bad_request(rejection.body_text()));
    let world =
        (segments.iter().flatten()).find_map(|(name, value)| (name == "world").then_some(value));
    if access == Access::Follow
        && let Some(text) = tickets::text_in(request.uri())
    {
        // It counts against no rate of the key, which a player could otherwise use up.
        let (ticket, key) = Ticket::check(gateway, &text, world.unwrap_or_default()).await?;
        request.extensions_mut().insert(ticket);
        return Ok(key);
    }
    let authorization = request
        .headers()
        .get(header::AUTHORIZATION)
        .and_then(|value| value.to_str().ok());
    // A call from the console comes with its key.
    let vouched = request.extensions().get::<Arc<Key>>().cloned();
    let key = vouched.map_or_else(|| gateway.authenticate(authorization), Ok)?;
    segments.as_ref().map_err(Problem::clone)?;
    gateway.authorize(&key, access, world)?;
    Ok(key)
}
