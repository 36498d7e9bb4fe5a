//! Who gets past each route.

use std::sync::Arc;

use axum::{
    RequestExt,
    extract::{RawPathParams, Request, State},
    http::{HeaderValue, Method, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use tollgate_events::{Role, diagnose::quote};
use tollgate_protocol::key::Key;

use crate::{
    Gateway, body,
    extract::parse_id,
    problem::{Problem, ProblemReason},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    Open,
    /// Any key. Here and below, the key must also have the `{world}` of a path that names one.
    Read,
    /// Any key but an analyst's. Each event is then checked by itself.
    Publish,
    ManageKeys,
}

impl Gateway {
    /// The key that an `Authorization` header names.
    pub(crate) fn key_in(&self, authorization: Option<&str>) -> Result<Arc<Key>, Problem> {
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

    /// Counts the request against the key's rate, too.
    pub(crate) fn let_in(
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

/// Adds the request's `Arc<Key>` to its extensions, or refuses it before its body is kept.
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
    let admitted = gateway.key_in(authorization).and_then(|key| {
        let segments = segments.map_err(|rejection| Problem::bad_request(rejection.body_text()))?;
        let world = segments
            .iter()
            .find_map(|(name, value)| (name == "world").then_some(value));
        gateway.let_in(&key, access, world).map(|()| key)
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

/// Lets a game in a browser call from any origin. That is safe as no route here takes a cookie.
pub(crate) async fn allow_any_origin(request: Request, next: Next) -> Response {
    let asks_first = request.method() == Method::OPTIONS
        && request
            .headers()
            .contains_key(header::ACCESS_CONTROL_REQUEST_METHOD);
    let mut response = if asks_first {
        let allowed = [
            (header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST, DELETE"),
            // The wildcard does not cover `Authorization`.
            (header::ACCESS_CONTROL_ALLOW_HEADERS, "authorization, *"),
            (header::ACCESS_CONTROL_MAX_AGE, "7200"),
        ];
        (StatusCode::NO_CONTENT, allowed).into_response()
    } else {
        next.run(request).await
    };
    let headers = response.headers_mut();
    headers.insert(
        header::ACCESS_CONTROL_ALLOW_ORIGIN,
        HeaderValue::from_static("*"),
    );
    if headers.contains_key(header::RETRY_AFTER) {
        headers.insert(
            header::ACCESS_CONTROL_EXPOSE_HEADERS,
            HeaderValue::from_static("retry-after"),
        );
    }
    response
}
