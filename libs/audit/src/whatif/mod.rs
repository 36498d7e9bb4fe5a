//! The same inputs under other rules. Players' actions are held fixed: nobody reacts to the change.

mod follow_ups;
mod outcome;
mod reversals;

pub use outcome::{BonusTally, Flow, Shift, Summary, Tally};

use anyhow::{Context, Result};
use tollgate_clock::Offsets;
use tollgate_engine::{
    Services,
    book::{Book, OverlayFile},
};
use tollgate_events::{
    Edition, Id, Service, Timestamp,
    derived::Derived,
    input::{Event, Input, Part, Record, RulesPublished},
};
use tollgate_host::history::{Answered, History};
use tollgate_log::Broker;

use self::{
    follow_ups::Unplaced,
    reversals::{Given, Named},
};
use crate::OnProgress;

/// Overlays to try together, in order.
pub struct Variant {
    pub label: String,
    pub overlays: Vec<OverlayFile>,
}

#[derive(Default)]
struct Simulation {
    services: Services,
    tally: Tally,
    given: Given,
    unplaced: Unplaced,
}

/// What an input really caused.
#[derive(Default)]
struct Happened {
    events: Vec<Derived>,
    /// Those results that are reversed later.
    reversed: Vec<Part>,
}

/// What really happened, as the services' logs have it, and then what each variant gives under each input's own edition.
///
/// A variant's overlays lie on every book that the world has had, from the first input stamped `from` or later.
pub async fn compare(
    broker: &Broker,
    world: &Id,
    variants: &[Variant],
    from: Option<Timestamp>,
    progress: OnProgress,
) -> Result<Vec<Summary>> {
    let mut actual = Simulation::default();
    let mut runs = variants
        .iter()
        .map(|_| Simulation::default())
        .collect::<Vec<_>>();
    let mut book = None;
    let mut in_force = false;
    let mut edition = Edition::NEWEST;
    let mut offsets = Offsets::default();
    let partition = crate::partition_of(broker, world).await?;
    let named = Named::read(broker, partition, world).await?;
    let mut take = |Answered {
                        mut input,
                        recorded,
                        ..
                    }|
     -> Result<()> {
        edition = input.event.body.edition().unwrap_or(edition);
        if let Input::WorldCreated(created) = &input.event.body {
            offsets = Offsets::of(&created.zone());
        }
        // Edition 1 stored no offsets, and a variant's bonuses may go by the day or the hour.
        if edition == Edition::One {
            input.utc_offset_s = offsets.at(input.event.at);
        }
        let begins = !in_force && from.is_none_or(|from| from <= input.event.at);
        in_force |= begins;
        book = input
            .book
            .as_deref()
            .map(Book::from_recorded)
            .or(book.take());
        let events: Vec<_> = actual.services.follow(&input, recorded)?.collect();
        actual.count(&input.event, &events, &[]);
        let reversed = named.among(&input.event.id, &events);
        let happened = Happened { events, reversed };
        for (variant, run) in variants.iter().zip(&mut runs) {
            // Nothing comes between a `clock.advanced` and its strikes.
            if input.event.cause.is_none() {
                run.follow_up(&offsets)?;
            }
            let Some(book) = book
                .as_ref()
                .filter(|_| begins || (in_force && input.book.is_some()))
            else {
                run.take(&input, &happened)?;
                continue;
            };
            let laid = variant
                .overlays
                .iter()
                .try_fold(book.clone(), |book, overlay| {
                    overlay.lay_on_in(edition, &book)
                });
            let book = Some(
                laid.with_context(|| {
                    format!(
                        "{} does not fit the book in force at {}",
                        variant.label, input.event.at
                    )
                })?
                .into_recorded(),
            );
            if input.book.is_some() {
                run.take(
                    &Record {
                        book,
                        ..input.clone()
                    },
                    &happened,
                )?;
            } else {
                run.take(
                    &Record {
                        event: publication(&input.event),
                        book,
                        undoes: None,
                        staff: None,
                        ..input.clone()
                    },
                    &Happened::default(),
                )?;
                run.take(&input, &happened)?;
            }
        }
        progress(1);
        Ok(())
    };
    let mut history = History::open(broker, partition, Some(world), Service::ALL).await?;
    while let Some(commit) = history.next().await? {
        commit
            .into_iter()
            .filter(|answered| answered.position <= named.through)
            .try_for_each(&mut take)?;
    }
    runs.iter_mut()
        .try_for_each(|run| run.follow_up(&offsets))?;
    let variants = variants
        .iter()
        .zip(&runs)
        .map(|(variant, run)| Summary::new(&variant.label, run, &actual));
    Ok([Summary::new("actual", &actual, &actual)]
        .into_iter()
        .chain(variants)
        .collect())
}

impl Simulation {
    fn take(&mut self, input: &Record, happened: &Happened) -> Result<()> {
        let adapted = self.given.adapt(input);
        match adapted.and_then(|input| follow_ups::adapt(&self.services, input)) {
            Some(input) => self.decide(&input, happened),
            None => Ok(()),
        }
    }

    fn follow_up(&mut self, offsets: &Offsets) -> Result<()> {
        while let Some(input) = self.unplaced.next(&self.services, offsets) {
            self.decide(&input, &Happened::default())?;
        }
        Ok(())
    }

    fn decide(&mut self, input: &Record, happened: &Happened) -> Result<()> {
        let events: Vec<_> = self.services.take(input)?.collect();
        self.unplaced.note(&events, &happened.events);
        self.count(&input.event, &events, &happened.events);
        self.given
            .note(&input.event.id, &happened.reversed, &events);
        Ok(())
    }

    fn count(&mut self, input: &Event, events: &[Derived], happened: &[Derived]) {
        let currency = self.services.economy.currency_of(&input.world);
        self.tally.add(input, events, happened, currency);
    }
}

/// Puts a variant in force just before `next`.
fn publication(next: &Event) -> Event {
    let body = Input::RulesPublished(RulesPublished {
        rules: Box::default(),
        note: None,
    });
    Event {
        id: Id::literal("what-if"),
        player: None,
        server: None,
        meta: None,
        cause: None,
        body,
        ..next.clone()
    }
}
