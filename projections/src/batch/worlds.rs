//! Worlds, with their books, editions and clocks.

use tollgate_bonus::DrawKey;
use tollgate_decider::Dice;
use tollgate_events::{
    Edition, Id, Map, Timestamp,
    input::{Event, Input, Record},
};
use tollgate_log::Partition;

use super::{books::Books, fold::ENTRY_BYTES};
use crate::{
    database::Transaction,
    error::Error,
    rows::{execute, row, upsert},
    zones::sql_zone,
};

row! {
    struct WorldRow {
        world: Id,
        partition: i32,
        clock: &'static str,
        zone: Id,
        sql_zone: String,
        created_at: Timestamp,
        struck_at: Timestamp,
        draw_key: i64,
    }
}

row! {
    struct ClosedRow {
        world: Id,
        closed_at: Timestamp,
    }
}

row! {
    struct ClockRow {
        world: Id,
        struck_at: Timestamp,
        /// The latest to begin.
        day: Option<i32>,
        night_position: Option<i64>,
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
    /// Their `partition` and `sql_zone` are set as they are written.
    created: Vec<WorldRow>,
    books: Books,
    closed: Vec<ClosedRow>,
    /// The latest edition of each world that was created or upgraded.
    editions: Map<Id, Edition>,
    clocks: Map<Id, ClockRow>,
}

impl Worlds {
    /// `derived_before` is the position of the last derived event before the input.
    pub(super) fn add(&mut self, input: &Record, derived_before: i64) {
        let Event {
            world, at, body, ..
        } = &input.event;
        if let Input::WorldCreated(created) = body {
            self.created.push(WorldRow {
                world: world.clone(),
                partition: 0,
                clock: created.clock.unwrap_or_default().as_str(),
                zone: created.zone(),
                sql_zone: String::new(),
                created_at: *at,
                struck_at: *at,
                draw_key: DrawKey::of(&Dice::of(world, created)).0,
            });
        }
        if let Some(book) = &input.book {
            self.books.add(&input.event, book.get());
        }
        if matches!(body, Input::WorldClosed(_)) {
            self.closed.push(ClosedRow {
                world: world.clone(),
                closed_at: *at,
            });
        }
        if let Some(edition) = body.edition() {
            self.editions.insert(world.clone(), edition);
        }
        if body.is_strike() {
            let clock = self
                .clocks
                .entry(world.clone())
                .or_insert_with(|| ClockRow {
                    world: world.clone(),
                    struck_at: *at,
                    day: None,
                    night_position: None,
                });
            clock.struck_at = *at;
            match body {
                Input::DayBegan(strike) => clock.day = Some(strike.day.0 as i32),
                Input::NightEnded(_) => clock.night_position = Some(derived_before),
                _ => {}
            }
        }
    }

    pub(super) fn held_bytes(&self) -> usize {
        self.books.held_bytes() + (self.closed.len() + self.clocks.len()) * ENTRY_BYTES
    }

    pub(super) async fn write(
        mut self,
        transaction: &Transaction<'_>,
        partition: Partition,
    ) -> Result<(), Error> {
        let mut zones = Map::<Id, String>::default();
        for world in &mut self.created {
            if !zones.contains_key(&world.zone) {
                zones.insert(
                    world.zone.clone(),
                    sql_zone(transaction, &world.zone).await?,
                );
            }
            world.sql_zone = zones[&world.zone].clone();
            world.partition = partition.into();
        }
        upsert(transaction, "worlds", "", &self.created).await?;
        self.books.write(transaction).await?;
        execute(
            transaction,
            include_str!("sql/close_worlds.sql"),
            &self.closed,
        )
        .await?;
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
        let clocks = Vec::from_iter(self.clocks.into_values());
        execute(transaction, include_str!("sql/update_clocks.sql"), &clocks).await
    }
}
