//! A world's inputs as a file that `eval` and `publish` take to the same results, in this build or any later one.

use std::{
    collections::HashSet,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    io::Write,
    sync::Arc,
};

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use tollgate_engine::book::Book;
use tollgate_events::{
    Id,
    diagnose::quote,
    input::{ClockKind, Empty, Event, IdFreed, Input, Overlay, Record, Supply},
    to_json,
};
use tollgate_log::Broker;

use crate::replay::for_each_input;

/// A `wall` world comes out as a `manual` one, with a `clock.advanced` wherever its clock struck.
pub async fn export_inputs(broker: &Broker, world: &Id, out: &mut impl Write) -> Result<()> {
    let mut export = Export::default();
    // Hashes will do, since a marker that is not needed changes nothing.
    let mut ids = HashSet::new();
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    let mut write = |event: Event| {
        if !ids.insert(hasher.hash_one(&event.id)) {
            writeln!(out, "{}", to_json(&freeing(&event)))?;
        }
        writeln!(out, "{}", to_json(&event))
    };
    for_each_input(broker, world, |input| {
        Ok(export.take(input).into_iter().try_for_each(&mut write)?)
    })
    .await?;
    ensure!(
        !export.is_half_forked,
        "the world {} is a fork that is not whole yet, so this export is only a part",
        quote(world)
    );
    let ending = export.supplying.take().map(|last| supply(&last, false));
    Ok(export
        .advance
        .into_iter()
        .chain(ending)
        .try_for_each(write)?)
}

/// Between two of these, the file's follow-ups stand where they were recorded, and nobody adds any.
fn supply(beside: &Event, supplied: bool) -> Event {
    Event {
        id: beside.derived_id(u32::MAX - 1 - u32::from(supplied)).into(),
        player: None,
        server: None,
        meta: None,
        cause: None,
        body: Input::FollowUpsSupplied(Supply { supplied }),
        ..beside.clone()
    }
}

/// Without it, an event whose id was stored before would be taken for a duplicate.
fn freeing(event: &Event) -> Event {
    Event {
        id: event.freeing_id(),
        player: None,
        server: None,
        meta: None,
        body: Input::IdFreed(IdFreed {
            id: event.id.clone(),
        }),
        ..event.clone()
    }
}

#[derive(Default)]
struct Export {
    is_wall: bool,
    is_half_forked: bool,
    /// The book in force.
    book: Book,
    /// Held back, since several boundaries can share an instant and one advance strikes them all.
    advance: Option<Event>,
    /// The latest event, once the file says that it has its own follow-ups.
    supplying: Option<Event>,
}

impl Export {
    /// The events to write for `input`, in order.
    fn take(&mut self, input: Record) -> Vec<Event> {
        // Before the book, or the `rules.scheduled` for it, since a book can raise some as it comes into force.
        let is_linked = |book: &Book| book.may_raise_follow_ups();
        let begins = self.supplying.is_none()
            && match &input.event.body {
                Input::RulesScheduled(scheduled) => self
                    .book
                    .overlaid(&scheduled.rules)
                    .as_ref()
                    .map_or(true, is_linked),
                _ => {
                    (input.book.as_deref().map(Book::from_recorded).as_ref()).is_some_and(is_linked)
                }
            };
        let marker = begins.then(|| supply(&input.event, true));
        let is_first = matches!(input.event.body, Input::WorldCreated(_));
        let is_an_old_marker = matches!(input.event.body, Input::FollowUpsSupplied(_));
        if (begins || self.supplying.is_some()) && !is_an_old_marker {
            self.supplying = Some(input.event.clone());
        }
        let [held, own] = self.translate(input);
        let in_order = if is_first {
            [held, own, marker]
        } else {
            [held, marker, own]
        };
        in_order.into_iter().flatten().collect()
    }

    fn translate(
        &mut self,
        Record {
            mut event, book, ..
        }: Record,
    ) -> [Option<Event>; 2] {
        if let Input::WorldCreated(created) = &mut event.body {
            self.is_wall = created
                .clock
                .take_if(|clock| *clock == ClockKind::Wall)
                .is_some();
            self.book = Book::default_of(created.edition());
            created.edition = Some(created.edition());
        }
        let whole = book.map(|book| {
            let before = std::mem::replace(&mut self.book, Book::from_recorded(&book));
            self.book.replacing(&before)
        });
        if event.body.marks_a_fork() {
            self.is_half_forked = matches!(event.body, Input::WorldForking(_));
            return [None, None];
        }
        // Each is written again, where this file needs it.
        if matches!(event.body, Input::IdFreed(_) | Input::FollowUpsSupplied(_)) {
            return [None, None];
        }
        if !event.is_from_the_clock() {
            return [self.advance.take(), Some(self.with_rules(event, whole))];
        }
        if !self.is_wall {
            return [None, None];
        }
        let at = event.at;
        let held = self.advance.replace(Event {
            body: Input::ClockAdvanced(Empty {}),
            cause: None,
            ..event
        });
        [held.filter(|held| held.at != at), None]
    }

    /// A whole book depends on no build's defaults. One too large for an event stays an overlay on the one before.
    fn with_rules(&self, mut event: Event, whole: Option<Overlay>) -> Event {
        if !event.body.has_overlay() {
            return event;
        }
        if let Some(whole) = whole {
            let mut larger = event.clone();
            self.edit_rules(&mut larger, |rules| *rules = whole);
            if to_json(&larger).len() <= event.body.declaration().max_bytes() {
                return larger;
            }
        }
        self.edit_rules(&mut event, |_| {});
        event
    }

    fn edit_rules(&self, event: &mut Event, edit: impl FnOnce(&mut Overlay)) {
        let rules: &mut Overlay = match &mut event.body {
            Input::WorldCreated(created) => Arc::make_mut(created.rules.get_or_insert_default()),
            Input::RulesPublished(published) => &mut published.rules,
            Input::RulesScheduled(scheduled) => &mut scheduled.rules,
            _ => return,
        };
        edit(rules);
        if self.is_wall {
            keep_real_time(rules);
        }
    }
}

/// The night then treats players as a `wall` world's does.
fn keep_real_time(rules: &mut Overlay) {
    let removed = rules.get("remove").and_then(Value::as_array);
    let is_removed = removed.is_some_and(|keys| keys.contains(&json!("progression")));
    // A book with no progression has no night.
    if is_removed && !rules.contains_key("progression") {
        return;
    }
    if let Value::Object(progression) = rules.entry("progression").or_insert_with(|| json!({})) {
        progression.insert("gone_in_manual_worlds".into(), json!(true));
        progression.insert("real_time".into(), json!(true));
    }
}
