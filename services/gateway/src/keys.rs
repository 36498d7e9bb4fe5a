//! `/v1/keys`.

use std::sync::Arc;

use aide::transform::TransformOperation;
use axum::{
    Extension, Json,
    extract::{Path, Request, State},
    http::StatusCode,
};
use schemars::JsonSchema;
use serde::Serialize;
use tollgate_control::{key_history::Author, keys::Issued};
use tollgate_engine::admission::check_key;
use tollgate_events::{
    diagnose::{quote, suggest},
    limits::BOOK_EVENT_BYTES,
};
use tollgate_host::health;
use tollgate_log::{Partition, Unavailable};
use tollgate_protocol::key::Key;

use crate::{
    blocking, body,
    extract::parse_id,
    problem::{Problem, ProblemReason},
    schemas::operation::{Describe, JSON},
    state::Gateway,
};

#[derive(Serialize, JsonSchema)]
pub(crate) struct NewKey {
    #[serde(flatten)]
    key: Arc<Key>,
    /// This is the only time that it is shown.
    token: String,
}

/// The keys, without their tokens.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Keys {
    keys: Vec<Arc<Key>>,
}

pub(crate) async fn list(State(gateway): State<Arc<Gateway>>) -> Result<Json<Keys>, Problem> {
    gateway.control.catch_up().await?;
    Ok(Json(Keys {
        keys: gateway
            .control
            .keys()
            .into_iter()
            .map(|issued| issued.key)
            .collect(),
    }))
}

pub(crate) async fn create(
    State(gateway): State<Arc<Gateway>>,
    Extension(admin): Extension<Arc<Key>>,
    request: Request,
) -> Result<(StatusCode, Json<NewKey>), Problem> {
    let mut reservation = gateway.memory.reservation(&admin.name);
    let body = body::read(request, &mut reservation).await?;
    let key = blocking::run_if_large(&admin.name, body.len(), move || parse_key(&body)).await?;
    let (mut issued, token) = Issued::with_new_token(key)
        .map_err(|error| Unavailable(format!("the system gave no randomness: {error}")))?;
    issued.author = Some(Author::now(Some(admin.name.clone())));
    if issued.key.nats {
        issued.stream_after = Some(left_out_of_stream(&gateway, &issued.key).await?);
    }
    if !gateway.control.issue(&issued).await? {
        let detail = format!(
            "there is a key {} already; revoke it, or choose another name",
            quote(&issued.key.name)
        );
        return Err(ProblemReason::KeyExists.because(detail));
    }
    Ok((
        StatusCode::CREATED,
        Json(NewKey {
            key: issued.key,
            token,
        }),
    ))
}

async fn left_out_of_stream(
    gateway: &Gateway,
    key: &Key,
) -> Result<Vec<(Partition, u64)>, Problem> {
    let mut tips = Vec::new();
    if !key.from_start {
        gateway.control.catch_up().await?;
        for partition in gateway.control.partitions() {
            tips.push((partition, health::tip(&gateway.broker, partition).await?));
        }
    }
    Ok(tips)
}

pub(crate) fn describe_create(operation: TransformOperation) -> TransformOperation {
    operation
        .body::<Key>(JSON, "It may be gzip.")
        .reply::<NewKey>(201, JSON, "The key, with its token")
}

pub(crate) async fn revoke(
    State(gateway): State<Arc<Gateway>>,
    Extension(admin): Extension<Arc<Key>>,
    Path(name): Path<String>,
) -> Result<Json<Arc<Key>>, Problem> {
    let name = parse_id("key", &name)?;
    if &*name == Key::ROOT {
        return Err(Problem::bad_request(
            "to replace the root key, start a gateway with another TOLLGATE_TOKEN",
        ));
    }
    gateway.control.catch_up().await?;
    let Some(Issued { key, .. }) = gateway.control.key_named(&name) else {
        let names = gateway
            .control
            .keys()
            .into_iter()
            .map(|issued| issued.key.name.to_string());
        return Err(Problem::not_found(format!(
            "there is no key {}{}",
            quote(&name),
            suggest(&name, names)
        )));
    };
    gateway.control.revoke(&name, &admin.name).await?;
    gateway.rates.forget(&name);
    Ok(Json(key))
}

/// A key may hold a rule book, so it has the limits of an event that holds one.
fn parse_key(body: &[u8]) -> Result<Key, Problem> {
    if body.len() > BOOK_EVENT_BYTES {
        return Err(Problem::too_large("a key has 1 MiB at most"));
    }
    let key: Key = body::parse_object(body, "a key")?;
    check_key(&key).map_err(Problem::bad_request)?;
    Ok(key)
}
