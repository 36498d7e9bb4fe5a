//! The queries that the pages and the JSON share.

use serde::Deserialize;
use tollgate_events::diagnose::quote;
use tollgate_support::alerts::{
    Alert, AlertDetail, AlertKind, LargeGrant, PausedKey, Recipient, day_of,
};

use crate::{db::SqlParams, error::PageError, request::PageRequest};

/// Of the players behind an alert, and of its grants.
const MAX_BEHIND: i64 = 10;

/// The alerts that the query's `status`, `kind`, `from` and `to` ask for.
pub(super) async fn list(
    request: &PageRequest,
    limit: i64,
    offset: i64,
) -> Result<Vec<Alert>, PageError> {
    let params = &request.params;
    let closed = match params.get("status") {
        None | Some("open") => Some(false),
        Some("closed") => Some(true),
        Some("all") => None,
        Some(_) => {
            return Err(PageError::bad_request(
                "`status` is `open`, `closed` or `all`",
            ));
        }
    };
    let kind = params.get("kind");
    if kind.is_some_and(|kind| AlertKind::ALL.iter().all(|known| known.as_str() != kind)) {
        return Err(PageError::bad_request(
            "`kind` is `total`, `faucet`, `key` or `player`",
        ));
    }
    let world = request.world.id.as_str();
    let from = params.date("from")?;
    let to = params.date("to")?;
    let asked: &SqlParams = &[&world, &closed, &kind, &from, &to, &limit, &offset];
    request.db.rows(include_str!("sql/list.sql"), asked).await
}

pub(super) async fn paused_keys(request: &PageRequest) -> Result<Vec<PausedKey>, PageError> {
    let sql = "SELECT * FROM tollgate.paused_keys WHERE world = $1 ORDER BY key";
    request.db.rows(sql, &[&request.world.id.as_str()]).await
}

/// The one that the path names.
pub(super) async fn alert(request: &PageRequest) -> Result<Alert, PageError> {
    let id = request.path_id("alert")?;
    let missing = || PageError::not_found(format!("this world has no alert {}", quote(&id)));
    let day = day_of(&id).ok_or_else(missing)?;
    let sql = "SELECT * FROM tollgate.alerts WHERE (world, day, id) = ($1, $2::date, $3)";
    let named: &SqlParams = &[&request.world.id.as_str(), &day, &id.as_str()];
    request.db.row(sql, named).await?.ok_or_else(missing)
}

pub(super) async fn detail(request: &PageRequest) -> Result<AlertDetail, PageError> {
    #[derive(Default, Deserialize)]
    struct Behind {
        players: Vec<Recipient>,
        grants: Vec<LargeGrant>,
    }
    let db = &request.db;
    let alert = alert(request).await?;
    let world = alert.world.as_str();
    let currency = alert.currency.as_str();
    let kind = alert.kind.as_str();
    let subject = alert.subject.as_deref().unwrap_or_default();
    let asked: &SqlParams = &[&world, &currency, &kind, &subject, &alert.day, &MAX_BEHIND];
    let history = db
        .rows(include_str!("sql/history.sql"), &asked[..5])
        .await?;
    let behind = db.row(include_str!("sql/behind.sql"), asked).await?;
    let Behind { players, grants } = behind.unwrap_or_default();
    let sql = "SELECT attempts, delivered_at, due_at AS next_attempt_at, problem
               FROM webhook_messages WHERE (in_world, alert) = ($1, $2)";
    let webhook = db.row(sql, &[&world, &alert.id.as_str()]).await?;
    Ok(AlertDetail {
        alert,
        history,
        players,
        grants,
        webhook,
    })
}
