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
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    Open,
    /// Any key. As on every route that takes a key, it must have the world that the path names, if any.
    Read,
    /// Any key but an analyst's. Each event is then checked by itself.
    Publish,
    /// A key whose role may send `reversal.ordered`.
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
            (Access::Reverse, _) if !matches!(key.role, Role::Support | Role::Admin) => {
                forbidden("cannot plan reversals; that takes a support or an admin key")
            }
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

/// Adds the request's `Arc<Key>` to its extensions, or refuses it without buffering its body.
pub(crate) async fn guard(
    State((gateway, access)): State<(Arc<Gateway>, Access)>,
    mut request: Request,
    next: Next,
) -> Response {
    let segments = request.extract_parts::<RawPathParams>().await;
    let authorization = request
        .headers()
        .get(header::AUTHORIZATION)
        .and_then(|value| value.to_str().ok());
    let admitted = gateway.authenticate(authorization).and_then(|key| {
        let segments = segments.map_err(|rejection| Problem::bad_request(rejection.body_text()))?;
        let world = segments
            .iter()
            .find_map(|(name, value)| (name == "world").then_some(value));
        gateway.authorize(&key, access, world).map(|()| key)
    });
    match admitted {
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
