//! Plays many events quickly, and weighs the state that they leave.

use std::sync::LazyLock;

use serde_json::{Value, json};
use tollgate_engine::{Output, Pipeline, Services};
use tollgate_events::Timestamp;
use tollgate_testkit::{HOUR, START, event, merged};

use crate::allocator::bytes_in;

/// It holds the default book, which worlds share, so that the book counts against no test.
static BYSTANDER: LazyLock<std::sync::Mutex<Scenario>> = LazyLock::new(|| Scenario::alone().into());

pub(crate) struct Scenario {
    pipeline: Pipeline,
    pub now: Timestamp,
    sent: u32,
}

/// Bytes in each service.
#[derive(Debug)]
pub(crate) struct Weight {
    pub payout: isize,
    pub progression: isize,
    pub town: isize,
}

struct Discard;

impl Extend<Output> for Discard {
    fn extend<T: IntoIterator<Item = Output>>(&mut self, outputs: T) {
        outputs.into_iter().for_each(drop);
    }
}

impl Scenario {
    pub(crate) fn new() -> Self {
        LazyLock::force(&BYSTANDER);
        Self::alone()
    }

    fn alone() -> Self {
        let mut scenario = Self {
            pipeline: Pipeline::without_reversals(),
            now: START.parse().unwrap(),
            sent: 0,
        };
        scenario.world("world.created", json!({}));
        scenario
    }

    pub(crate) fn submit(&mut self, fields: Value) {
        self.sent += 1;
        let envelope = json!({ "id": self.sent, "world": "w", "at": self.now, "data": {} });
        let event = event(&merged(envelope, fields));
        let verdict = self.pipeline.submit(event, &mut Discard).unwrap();
        assert_eq!(verdict, tollgate_protocol::answer::Verdict::Accepted);
    }

    pub(crate) fn world(&mut self, type_name: &str, data: Value) {
        self.submit(json!({ "type": type_name, "data": data }));
    }

    pub(crate) fn send(&mut self, player: usize, type_name: &str, data: Value) {
        self.submit(json!({ "type": type_name, "player": format!("p{player}"), "data": data }));
    }

    pub(crate) fn hours(&mut self, hours: i64) {
        self.now = self.now.plus_s(hours * HOUR);
        self.world("clock.advanced", json!({}));
    }

    pub(crate) fn services(&self) -> &Services {
        &self.pipeline.services
    }

    pub(crate) fn weigh(self) -> Weight {
        let services = self.pipeline.services;
        Weight {
            payout: bytes_in(services.economy),
            progression: bytes_in(services.progression),
            town: bytes_in(services.towns),
        }
    }
}

impl Weight {
    /// What each of `count` things has added to `base`.
    pub(crate) fn each_over(self, base: &Self, count: usize) -> Self {
        let each = |bytes, base| (bytes - base) / count as isize;
        Self {
            payout: each(self.payout, base.payout),
            progression: each(self.progression, base.progression),
            town: each(self.town, base.town),
        }
    }

    pub(crate) fn total(&self) -> isize {
        self.payout + self.progression + self.town
    }
}
