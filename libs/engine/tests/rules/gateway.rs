//! A gateway's admission with its log and its index in memory, and the real time injected.

use std::{collections::BTreeMap, num::NonZeroUsize};

use serde_json::{Value, json};
use tollgate_engine::admission::{Admission, Candidate, Contents, Search, Slice};
use tollgate_events::{Id, Timestamp, input::Record, to_json};
use tollgate_protocol::{answer::Verdict, key::Key};
use tollgate_testkit::{START, event, merged};

pub(crate) const DAY: i64 = 86_400;

pub(crate) struct Gateway {
    pub admission: Admission,
    pub log: Vec<String>,
    /// By the first position of their slice.
    pub pages: BTreeMap<u64, Vec<Vec<u8>>>,
    pub pages_read: usize,
    pub key: Option<Key>,
    recent_ids: NonZeroUsize,
    now: Timestamp,
}

pub(crate) fn after(seconds: i64) -> Timestamp {
    START.parse::<Timestamp>().unwrap().plus_s(seconds)
}

pub(crate) fn action(id: &str, at_s: i64) -> Value {
    json!({ "id": id, "type": "action.performed", "at": after(at_s), "player": "ash",
            "data": { "action": "mine.stone", "pos": { "x": 1, "z": 2 } } })
}

pub(crate) fn grant(id: &str, amount: Value) -> Value {
    json!({ "id": id, "type": "coins.granted", "player": "ash", "data": { "amount": amount, "reason": "quest" } })
}

pub(crate) fn creation(clock: &str) -> Value {
    json!({ "id": "create", "type": "world.created", "data": { "clock": clock } })
}

pub(crate) fn candidate(fields: Value) -> Candidate {
    Candidate::new(event(&merged(json!({ "world": "w", "at": START }), fields)))
}

impl Gateway {
    /// Each id is a slice, so whatever is ten minutes old is in the index.
    pub(crate) fn to(clock: &str) -> Self {
        Self::keeping(16, clock)
    }

    pub(crate) fn keeping(recent_ids: usize, clock: &str) -> Self {
        let mut gateway = Self {
            admission: Admission::default(),
            log: Vec::new(),
            pages: BTreeMap::new(),
            pages_read: 0,
            key: None,
            recent_ids: recent_ids.try_into().unwrap(),
            now: after(0),
        };
        gateway.restart();
        assert_eq!(gateway.offer(creation(clock)), "accepted");
        gateway
    }

    pub(crate) fn offer(&mut self, fields: Value) -> String {
        self.locate(fields).0
    }

    /// The verdict, and where the event is in the log.
    pub(crate) fn locate(&mut self, fields: Value) -> (String, Option<u64>) {
        let mut candidates = [candidate(fields)];
        let mut batch = self.admission.begin(Some(self.now));
        for world in self.admission.clocks_due(self.now) {
            self.admission.strike_all(&mut batch, world, None);
        }
        if self.admission.needs_look_up(&batch, &candidates[0]) {
            let mut copies = self.admission.look_for_copies(&candidates);
            self.search(&mut copies.search);
            copies.finish(&mut candidates);
        }
        let [candidate] = &mut candidates;
        let checked =
            (self.admission.book_check(candidate)).map(|check| check.run(candidate.event()));
        candidate.set_checked_book(checked);
        assert!(!self.admission.needs_look_up(&batch, candidate));
        let verdict = self
            .admission
            .admit(&mut batch, candidate, self.key.as_ref());
        let position = self.admission.position_of(&batch, candidate);
        self.log.extend(batch.records().iter().map(to_json));
        self.admission.absorb(batch);
        for contents in self.admission.take_slices() {
            self.pages
                .insert(contents.slice.first, contents.into_pages());
        }
        let verdict = match verdict {
            Verdict::Accepted => "accepted".into(),
            Verdict::Duplicate => "duplicate".into(),
            Verdict::Rejected(rejection) => rejection.reason.to_string(),
        };
        (verdict, position)
    }

    /// As a reversal would.
    pub(crate) fn find(&mut self, id: &str) -> Option<u64> {
        let [world, id] = ["w", id].map(|id| id.parse::<Id>().unwrap());
        let mut finder = self.admission.finder([(&world, &id)].into_iter());
        while let Some(search) = finder.next_search() {
            self.search(search);
        }
        finder.into_positions()[0]
    }

    /// Time passes, the gateway restarts, and someone else's event makes it forget what is old.
    pub(crate) fn later(&mut self, seconds: i64) -> &mut Self {
        self.now = self.now.plus_s(seconds);
        self.restart();
        let id = format!("tick-{}", self.log.len());
        assert_eq!(
            self.offer(json!({ "id": id, "type": "player.active", "player": id })),
            "accepted"
        );
        self
    }

    /// From the log. The slices that this cuts are not stored again.
    pub(crate) fn restart(&mut self) {
        self.admission = Admission::default();
        self.admission.keep_recent(self.recent_ids);
        for line in &self.log {
            self.admission.evolve(&Record::parse(line).unwrap());
        }
        self.admission.take_slices();
    }

    pub(crate) fn snapshot(&self) -> Vec<u8> {
        postcard::to_stdvec(&self.admission).unwrap()
    }

    pub(crate) fn restart_from_a_snapshot(&mut self) {
        self.admission = postcard::from_bytes(&self.snapshot()).unwrap();
        self.admission.keep_recent(self.recent_ids);
    }

    fn search(&mut self, search: &mut Search) {
        for (slice, number) in search.pages() {
            self.pages_read += 1;
            let stored = self.pages.get(&slice.first);
            if !stored.is_some_and(|pages| search.read(slice, number, &pages[number])) {
                let pages = self.remake(slice);
                assert!(search.read(slice, number, &pages[number]));
                self.pages.insert(slice.first, pages);
            }
        }
    }

    fn remake(&self, slice: Slice) -> Vec<Vec<u8>> {
        let mut contents = Contents::empty(slice);
        for position in slice.first..=slice.last {
            contents.add(
                &Record::parse(&self.log[position as usize - 1]).unwrap(),
                position,
            );
        }
        contents.into_pages()
    }
}
