//! What the commands read from the projections.

use serde_json::value::RawValue;
use tokio_postgres::{Row, error::SqlState};
use tollgate_engine::book::Book;
use tollgate_events::{
    Amount, Id,
    derived::{Derived, DerivedBody},
};

use crate::{
    database::{Database, Parameter},
    error::Error,
};

/// A sum in SQL that breaks a rule of the ledger.
pub struct Imbalance {
    pub world: String,
    pub subject: String,
    /// What was summed, such as `balance`.
    pub field: String,
    pub expected: String,
    pub found: String,
}

impl Database {
    /// The events that the input `id` caused, in order. If there are none, the level-up or siege with that id.
    pub async fn caused_by(&self, world: &Id, id: &Id) -> Result<Vec<Derived>, Error> {
        let parameters: [&dyn Parameter; 2] = [&world.as_str(), &id.as_str()];
        let mut rows = self
            .rows(include_str!("sql/caused_by.sql"), &parameters)
            .await?;
        if rows.is_empty() {
            rows = self
                .rows(include_str!("sql/by_own_id.sql"), &parameters)
                .await?;
        }
        rows.iter()
            .map(|row| Derived::parse(row.try_get(0)?).map_err(unreadable))
            .collect()
    }

    /// The type of the latest input with this id. An action has no row there.
    pub async fn input_type(&self, world: &Id, id: &Id) -> Result<Option<String>, Error> {
        let sql = "SELECT type FROM tollgate.inputs WHERE world = $1 AND id = $2 ORDER BY position DESC LIMIT 1";
        let rows = self.rows(sql, &[&world.as_str(), &id.as_str()]).await?;
        Ok(rows.first().map(|row| row.try_get(0)).transpose()?)
    }

    /// Who sent the input that caused `events`, if it was one of their players. A deal's events are for several.
    pub async fn sender_of(&self, events: &[Derived]) -> Result<Option<Id>, Error> {
        let Some(first) = events.first() else {
            return Ok(None);
        };
        let players = Vec::from_iter(events.iter().filter_map(|event| event.player.as_deref()));
        // An action has no row in `inputs`.
        let sql = "SELECT player FROM tollgate_store.inputs WHERE (world, id) = ($1, $2) AND player = ANY ($3)
                   UNION ALL SELECT player FROM tollgate_store.payouts WHERE (world, cause) = ($1, $2)
                   UNION ALL SELECT player FROM tollgate_store.events
                             WHERE (world, cause, cause_type) = ($1, $2, 'action.performed')
                   LIMIT 1";
        let parameters: [&dyn Parameter; 3] =
            [&first.world.as_str(), &first.cause.as_str(), &players];
        let player = |row: &Row| row.try_get::<_, &str>(0)?.parse().map_err(unreadable);
        self.rows(sql, &parameters)
            .await?
            .first()
            .map(player)
            .transpose()
    }

    /// The book that a world had as `version`.
    pub async fn rule_book(&self, world: &Id, version: u32) -> Result<Option<Book>, Error> {
        let sql =
            "SELECT book::text FROM tollgate.rule_books WHERE world = $1 AND version = $2::bigint";
        let book = |row: &Row| {
            Ok(Book::from_recorded(
                serde_json::from_str::<&RawValue>(row.try_get(0)?).map_err(unreadable)?,
            ))
        };
        self.rows(sql, &[&world.as_str(), &i64::from(version)])
            .await?
            .first()
            .map(book)
            .transpose()
    }

    /// Each player of a world, with their balance in its own currency.
    pub async fn wallets(&self, world: &Id) -> Result<Vec<(String, Amount)>, Error> {
        let sql =
            "SELECT owner, balance::text FROM tollgate.balances JOIN tollgate.worlds USING (world, currency)
                   WHERE world = $1 AND kind = 'player'";
        let wallet = |row: &Row| {
            Ok((
                row.try_get(0)?,
                row.try_get::<_, &str>(1)?.parse().map_err(unreadable)?,
            ))
        };
        self.rows(sql, &[&world.as_str()])
            .await?
            .iter()
            .map(wallet)
            .collect()
    }

    pub async fn worlds_of(&self, player: &Id) -> Result<Vec<Id>, Error> {
        let sql = "SELECT world FROM tollgate.players WHERE player = $1 ORDER BY 1";
        let world = |row: &Row| row.try_get::<_, &str>(0)?.parse().map_err(unreadable);
        self.rows(sql, &[&player.as_str()])
            .await?
            .iter()
            .map(world)
            .collect()
    }

    /// Each currency or item that does not sum to zero, and each instance that its moves do not leave with one holder.
    pub async fn unbalanced(&self) -> Result<Vec<Imbalance>, Error> {
        let imbalance = |row: &Row| {
            Ok(Imbalance {
                world: row.try_get(0)?,
                subject: row.try_get(1)?,
                field: row.try_get(2)?,
                expected: row.try_get(3)?,
                found: row.try_get(4)?,
            })
        };
        self.rows(include_str!("sql/unbalanced.sql"), &[])
            .await?
            .iter()
            .map(imbalance)
            .collect()
    }

    /// Notes an audit's result for the console. `narrowed` is one that reported on one player or period only.
    pub async fn record_audit(
        &self,
        world: Option<&Id>,
        narrowed: bool,
        payouts: u64,
        mismatches: u64,
    ) -> Result<(), Error> {
        let sql = "INSERT INTO tollgate_store.audits VALUES (DEFAULT, $1, $2, $3, $4)";
        self.rows(
            sql,
            &[
                &world.map(Id::as_str),
                &narrowed,
                &(payouts as i64),
                &(mismatches as i64),
            ],
        )
        .await
        .map(drop)
    }

    async fn rows(&self, sql: &str, parameters: &[&dyn Parameter]) -> Result<Vec<Row>, Error> {
        self.query(sql, parameters)
            .await
            .map_err(|error| match error.code() {
                Some(&SqlState::UNDEFINED_TABLE) => Error::never_projected(),
                _ => error,
            })
    }
}

/// Leaves only the latest action among `events`, with its result first, and says whether there was an earlier one.
///
/// Old history can hold an id twice.
pub fn keep_latest_use(events: &mut Vec<Derived>) -> bool {
    let is_result = |event: &Derived| {
        matches!(
            event.body,
            DerivedBody::PayoutIssued(_) | DerivedBody::PayoutSkipped(_)
        )
    };
    let Some(latest) = events.iter().rposition(is_result) else {
        return false;
    };
    let was_used_before = events[..latest].iter().any(is_result);
    let result = events.remove(latest);
    events.retain(|event| event.at == result.at && !is_result(event));
    events.insert(0, result);
    was_used_before
}

fn unreadable(fault: impl std::fmt::Display) -> Error {
    Error::Unusable(format!("a projected row cannot be read: {fault}"))
}
