//! Worlds, with their books, editions and clocks.

use tokio_postgres::Transaction;
use tollgate_events::{
    Edition, Id, Map, Timestamp,
    input::{Event, Input, Record},
};
use tollgate_log::Partition;

use crate::{
    column::system_time,
    rows::{execute, row},
};

row! {
    struct ClockRow {
        world: Id,
        struck_at: Timestamp,
        day: Option<i32>,
    }
}

row! {
    struct EditionRow {
        world: Id,
        edition: i32,
    }
}

#[derive(Default)]
pub(super) struct Worlds {
    /// The records that carry a book, in order. They are rare, so each has its own statements.
    books: Vec<Record>,
    closed: Vec<(Id, Timestamp)>,
    /// The latest edition of each world that was created or upgraded.
    editions: Map<Id, Edition>,
    /// The latest strike of each world, and the latest day to begin.
    clocks: Map<Id, (Timestamp, Option<i32>)>,
}

impl Worlds {
    pub(super) fn add(&mut self, input: &Record) {
        let Event {
            world, at, body, ..
        } = &input.event;
        if input.book.is_some() {
            self.books.push(input.clone());
        }
        if matches!(body, Input::WorldClosed(_)) {
            self.closed.push((world.clone(), *at));
        }
        if let Some(edition) = body.edition() {
            self.editions.insert(world.clone(), edition);
        }
        if body.is_strike() {
            let (struck_at, day) = self.clocks.entry(world.clone()).or_default();
            *struck_at = *at;
            if let Input::DayBegan(strike) = body {
                *day = Some(strike.day.0 as i32);
            }
        }
    }

    pub(super) async fn write(
        self,
        transaction: &Transaction<'_>,
        partition: Partition,
    ) -> Result<(), tokio_postgres::Error> {
        for Record { event, book, .. } in &self.books {
            let world = event.world.as_str();
            let at = system_time(event.at);
            let mut note = None;
            match &event.body {
                Input::WorldCreated(created) => {
                    let insert =
                        "INSERT INTO worlds (world, partition, clock, zone, created_at, struck_at, sql_zone)
                         VALUES ($1, $2, $3, $4, $5, $5, zone_or_utc($4))";
                    let clock = created.clock.unwrap_or_default().as_str();
                    let zone = created.zone();
                    transaction
                        .execute(
                            insert,
                            &[&world, &i32::from(partition), &clock, &zone.as_str(), &at],
                        )
                        .await?;
                }
                Input::RulesPublished(published) => {
                    note = published.note.as_ref().map(|note| note.as_str())
                }
                _ => {}
            }
            let adopt = "CALL adopt_book($1, $2, $3, $4, $5::text::json)";
            let book = book.as_ref().map(|book| book.get());
            transaction
                .execute(
                    adopt,
                    &[&world, &at, &event.origin().as_str(), &note, &book],
                )
                .await?;
            transaction
                .execute(include_str!("sql/note_shared_wallet.sql"), &[&world])
                .await?;
        }
        for (world, at) in &self.closed {
            let close = "UPDATE worlds SET closed_at = $2 WHERE world = $1";
            transaction
                .execute(close, &[&world.as_str(), &system_time(*at)])
                .await?;
        }
        let editions =
            Vec::from_iter(
                self.editions
                    .into_iter()
                    .map(|(world, edition)| EditionRow {
                        world,
                        edition: edition.number() as i32,
                    }),
            );
        execute(
            transaction,
            include_str!("sql/update_editions.sql"),
            &editions,
        )
        .await?;
        let clocks =
            Vec::from_iter(
                self.clocks
                    .into_iter()
                    .map(|(world, (struck_at, day))| ClockRow {
                        world,
                        struck_at,
                        day,
                    }),
            );
        execute(transaction, include_str!("sql/update_clocks.sql"), &clocks).await
    }
}
