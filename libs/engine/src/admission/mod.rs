//! Which events enter the input log. The gateway and `eval` both ask here.
//!
//! Admitting changes only a [`Batch`]. A batch that could not be stored is dropped, and leaves no trace.

mod approvals;
mod book_check;
mod books;
mod candidate;
mod corrections;
mod duplicates;
mod finder;
mod fingerprint;
mod forks;
mod gifts;
mod ids;
mod imports;
mod own_inputs;
mod reversed;
mod shared_wallet;
mod size;
mod world;
mod worlds;

pub use approvals::{Approvals, MAX_WAITING, Totals, Waiting};
pub use book_check::{BookCheck, CheckedBook};
pub use candidate::Candidate;
pub use duplicates::Copies;
pub use finder::Finder;
pub use forks::{Fork, WorldStanding};
pub use gifts::Gifts;
pub use ids::{Contents, MAX_RECENT_IDS, PAGES, RECENT_IDS, Search, Slice};
pub use own_inputs::Strike;
pub use shared_wallet::WalletQuestion;
pub use size::Reach;

use std::num::NonZeroUsize;

use serde::{Deserialize, Serialize};
use tollgate_collections::prefetch::GROUP;
use tollgate_events::{
    Edition, Id, Map, Role, Timestamp,
    input::{ClockKind, Event, Input, Record},
};
use tollgate_protocol::{
    answer::{RejectReason, Rejection, Verdict},
    key::Key,
};

use self::{
    fingerprint::{Fingerprint, IdKey},
    ids::{Ids, Known},
    imports::Imports,
    world::World,
    worlds::Worlds,
};
use crate::book::Book;

/// How far the last time of receipt may be ahead of the real time, and still be right.
const MAX_SKEW_S: i64 = 3600;

/// What a partition's input log has taught: its worlds, their clocks and books, and its ids.
#[derive(Default, Serialize, Deserialize)]
pub struct Admission {
    worlds: Worlds,
    ids: Ids,
    imports: Imports,
    received_at: Timestamp,
    /// How many records it has folded.
    position: u64,
}

/// Events that are admitted and not yet stored.
pub struct Batch {
    start: u64,
    /// The real time, where there is one.
    now: Option<Timestamp>,
    received_at: Timestamp,
    /// The worlds that this batch has changed, as they now stand.
    worlds: Map<Id, World>,
    ids: Map<IdKey, Known>,
    /// The players that this batch imports, as they now stand.
    imports: Imports,
    records: Vec<Record>,
    /// One for each record whose id is remembered.
    fingerprints: Vec<Option<Fingerprint>>,
}

impl Admission {
    /// From now on, older ids leave memory for the slices of an index. Until this is called, every id stays.
    pub fn keep_recent(&mut self, ids: NonZeroUsize) {
        self.ids.window = Some(ids);
    }

    /// The slices that have been cut since the last call, for the caller to store.
    pub fn take_slices(&mut self) -> Vec<Contents> {
        std::mem::take(&mut self.ids.cut)
    }

    pub fn begin(&self, now: Option<Timestamp>) -> Batch {
        // Daily caps go by the time of receipt, so it follows a host's clock backwards only to undo a gross error.
        let received_at = match now {
            Some(now) if now > self.received_at || self.received_at > now.plus_s(MAX_SKEW_S) => now,
            _ => self.received_at,
        };
        Batch {
            start: self.position,
            now,
            received_at,
            worlds: Map::default(),
            ids: Map::default(),
            imports: Imports::default(),
            records: Vec::new(),
            fingerprints: Vec::new(),
        }
    }

    /// The candidates in order, and quicker to admit.
    pub fn prefetching<'a>(
        &'a self,
        candidates: &'a [Candidate],
    ) -> impl Iterator<Item = &'a Candidate> {
        let prefetch = |group: &&[Candidate]| {
            self.ids
                .prefetch(group.iter().map(|candidate| &candidate.fingerprint))
        };
        candidates.chunks(GROUP).inspect(prefetch).flatten()
    }

    /// Adds the event to `batch` if it is new and in order, with all the strikes before and after it.
    ///
    /// It goes by what memory and the candidate hold, so ask [`Self::needs_look_up`] first.
    pub fn admit(&self, batch: &mut Batch, candidate: &Candidate, key: Option<&Key>) -> Verdict {
        let event = &candidate.event;
        // A clock that is catching up must not strike its nights on what happened after them.
        self.strike_all(batch, &event.world, Some(event.at));
        let verdict = self.admit_between_strikes(batch, candidate, key);
        if matches!(event.body, Input::ClockAdvanced(_)) {
            self.strike_all(batch, &event.world, Some(event.at));
        }
        verdict
    }

    /// As [`Self::admit`], for a caller who spreads strikes over many batches. None may be due up to the event's time.
    pub fn admit_between_strikes(
        &self,
        batch: &mut Batch,
        candidate: &Candidate,
        key: Option<&Key>,
    ) -> Verdict {
        let Candidate {
            event, fingerprint, ..
        } = candidate;
        if let Some(copied) = &candidate.copied {
            return self.admit_copy(batch, copied, *fingerprint, &event.world);
        }
        let world = self.world(batch, &event.world);
        if world.is_some_and(World::is_half_forked) && !matches!(event.body, Input::WorldCreated(_))
        {
            return Verdict::Rejected(Rejection::half_forked(&event.world));
        }
        assert!(
            !world.is_some_and(World::is_advancing),
            "nothing comes between a `clock.advanced` and its strikes"
        );
        if let Some(verdict) = self.seen_before(batch, world, candidate) {
            return verdict;
        }
        if candidate.is_only_sought {
            return Verdict::Rejected(Rejection::new(
                RejectReason::UnknownEvent,
                "it is not stored",
            ));
        }
        let edition = world.map_or(Edition::NEWEST, |world| world.edition);
        let checked = world::check(world, candidate, batch.now)
            .and_then(|book| Ok((book, candidate.undoes(edition)?)));
        let (book, undoes) = match checked {
            Ok(checked) => checked,
            Err(rejection) => return Verdict::Rejected(rejection),
        };
        if let Some((world, book)) = world.zip(book.as_ref())
            && let Err(rejection) = candidate.check_wallet_in(world, book)
        {
            return Verdict::Rejected(rejection);
        }
        let book = book.map(Book::into_recorded);
        let mut stored = event.clone();
        if let Some(world) = world
            && let Err(rejection) = self
                .imports
                .admit(&batch.imports, &world.books, &mut stored)
        {
            return Verdict::Rejected(rejection);
        }
        if let Input::WorldCreated(created) = &mut stored.body {
            created.edition.get_or_insert(Edition::NEWEST);
        }
        let utc_offset_s = world.map_or(0, |world| world.clock.offsets().at(event.at));
        let is_support = key.is_some_and(|key| key.role == Role::Support);
        let record = Record {
            event: stored,
            received_at: batch.received_at,
            first_received_at: None,
            key: key.map(|key| key.name.clone()),
            book,
            undoes,
            staff: (candidate.note.clone()).or_else(|| is_support.then(Box::default)),
            utc_offset_s,
        };
        if let Some((key, world)) = key.zip(world)
            && let Err(rejection) = world.permit(key, &record)
        {
            return Verdict::Rejected(rejection);
        }
        self.stage(batch, record, is_remembered(event).then_some(*fingerprint));
        Verdict::Accepted
    }

    /// Folds a batch that has been stored.
    pub fn absorb(&mut self, batch: Batch) {
        assert_eq!(
            batch.start, self.position,
            "a batch is folded where it was begun"
        );
        assert_eq!(batch.records.len(), batch.fingerprints.len());
        for (id, world) in batch.worlds {
            self.worlds.put(id, world);
        }
        for (records, fingerprints) in batch
            .records
            .chunks(GROUP)
            .zip(batch.fingerprints.chunks(GROUP))
        {
            self.ids.prefetch_oldest(records.len());
            records
                .iter()
                .zip(fingerprints)
                .for_each(|(record, fingerprint)| self.remember(record, *fingerprint));
        }
    }

    /// Folds a record that another writer stored, or this one before it restarted.
    pub fn evolve(&mut self, record: &Record) {
        let fingerprint = is_remembered(&record.event).then(|| Fingerprint::of(&record.event));
        self.worlds.evolve(record, self.position + 1);
        self.remember(record, fingerprint);
    }

    /// How many inputs it has folded.
    pub fn position(&self) -> u64 {
        self.position
    }

    pub fn world_count(&self) -> usize {
        self.worlds.len()
    }

    /// What the services will visit for `event`, as far as can be told from the inputs.
    pub fn reach_of(&self, batch: &Batch, event: &Event) -> Reach {
        // Nearly every input is one player's, and reaches nobody else.
        if matches!(event.body, Input::ActionPerformed(_)) {
            return Reach::default();
        }
        let world = self.world(batch, &event.world);
        world.map_or_else(Reach::default, |world| world.size.reach_of(&event.body))
    }

    /// Whether `event` is for a `wall` world, or creates one.
    pub fn follows_real_time(&self, batch: &Batch, event: &Event) -> bool {
        let kind = match &event.body {
            Input::WorldCreated(created) => created.clock,
            _ => self.world(batch, &event.world).map(|world| world.kind),
        };
        kind == Some(ClockKind::Wall)
    }

    /// As it stands with `batch`.
    fn world<'a>(&'a self, batch: &'a Batch, id: &Id) -> Option<&'a World> {
        batch.worlds.get(id).or_else(|| self.worlds.get(id))
    }

    fn stage(&self, batch: &mut Batch, record: Record, fingerprint: Option<Fingerprint>) {
        let brings_a_book = matches!(
            record.event.body,
            Input::WorldCreated(_) | Input::RulesPublished(_)
        );
        assert_eq!(
            record.book.is_some(),
            brings_a_book,
            "a book is stored with the event that puts it in force"
        );
        let id = &record.event.world;
        let position = self.position + batch.records.len() as u64 + 1;
        match batch.worlds.get_mut(id) {
            Some(world) => world.evolve(&record, position),
            None => {
                let world = World::after(self.worlds.get(id), &record, position);
                batch.worlds.extend(world.map(|world| (id.clone(), world)));
            }
        }
        batch.ids.extend(
            fingerprint.map(|Fingerprint { id, content, .. }| (id, Known { content, position })),
        );
        batch.imports.stage(&self.imports, &record.event);
        batch.records.push(record);
        batch.fingerprints.push(fingerprint);
    }

    fn remember(&mut self, record: &Record, fingerprint: Option<Fingerprint>) {
        self.received_at = record.received_at;
        self.position += 1;
        self.imports.evolve(&record.event);
        if let Some(fingerprint) = fingerprint {
            self.ids
                .remember(fingerprint, &record.event, self.position, self.received_at);
        }
    }
}

/// Nobody can send the clock's events or a fork's markers, and a world's own edition shows whether a marker is a duplicate.
fn is_remembered(event: &Event) -> bool {
    !event.is_from_the_clock()
        && !event.body.marks_a_fork()
        && !matches!(event.body, Input::EditionBegan(_))
}

impl Batch {
    /// The input log's position before its records.
    pub fn start(&self) -> u64 {
        self.start
    }

    pub fn records(&self) -> &[Record] {
        &self.records
    }
}

/// Why `key` cannot be issued, if it cannot.
pub fn check_key(key: &Key) -> Result<(), String> {
    key.check()?;
    match key
        .create_rules
        .as_ref()
        .map(|overlay| Book::default().overlaid(overlay))
    {
        Some(Err(fault)) => Err(format!("rules for new worlds: {fault}")),
        _ => Ok(()),
    }
}
