//! A partition's logs in memory, with the real services running on them.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::{
    sync::{mpsc, watch},
    task::{AbortHandle, JoinSet},
};
use tollgate_decider::Decider;
use tollgate_engine::{
    Economy, Progression, Services, Towns,
    admission::{Admission, Candidate},
};
use tollgate_events::{Service, derived::StoredDerived, to_json};
use tollgate_host::{
    health::Progress,
    replay::{Replay, Sources},
    service::ServiceLoop,
};
use tollgate_log::{Appended, Cursors, Log};
use tollgate_protocol::{answer::Verdict, wire::read_event};

use crate::{chaos::Chaos, memory::Memory, snapshot_store::MemoryStore};

/// Inputs, with what each service's log should come to hold for them.
#[derive(Default)]
pub(crate) struct Script {
    pub lines: Vec<String>,
    pub expected: [String; 3],
    pub admission: Admission,
    pub services: Services,
}

impl Script {
    pub(crate) fn add(&mut self, mut fields: Value) {
        fields["id"] = json!(self.lines.len());
        fields["world"] = json!("w");
        fields
            .as_object_mut()
            .unwrap()
            .entry("at")
            .or_insert(json!("2026-01-05T22:00:00Z"));
        let mut batch = self.admission.begin(None);
        let event = read_event(fields.to_string().as_bytes());
        assert_eq!(
            self.admission
                .admit(&mut batch, &Candidate::new(event.unwrap()), None),
            Verdict::Accepted
        );
        for record in batch.records() {
            self.lines.push(to_json(record) + "\n");
            for (expected, events) in self
                .expected
                .iter_mut()
                .zip(self.services.decide_all(record).unwrap())
            {
                let mut lines = Vec::new();
                StoredDerived::write(&mut lines, self.lines.len() as u64, &record.event, &events);
                expected.push_str(str::from_utf8(&lines).unwrap());
            }
        }
        self.admission.absorb(batch);
    }
}

pub(crate) struct Partition {
    input: Memory,
    writer: Log<Memory>,
    pub outputs: [Memory; 3],
    pub snapshot_stores: [MemoryStore; 3],
    pub running: JoinSet<()>,
    instances: Vec<AbortHandle>,
}

impl Partition {
    pub(crate) fn under(chaos: &Chaos) -> Self {
        let (input, mut outputs, mut snapshot_stores) =
            <(Memory, [Memory; 3], [MemoryStore; 3])>::default();
        outputs.iter_mut().for_each(|log| log.chaos = chaos.clone());
        snapshot_stores
            .iter_mut()
            .for_each(|snapshot_store| snapshot_store.chaos = chaos.clone());
        // The input log's own writer is the test, which has no troubles.
        let writer = input.log();
        let input = Memory {
            chaos: chaos.clone(),
            ..input
        };
        Self {
            input,
            writer,
            outputs,
            snapshot_stores,
            running: JoinSet::new(),
            instances: Vec::new(),
        }
    }

    pub(crate) async fn append(&mut self, lines: &[String]) {
        if !lines.is_empty() {
            assert_eq!(
                self.writer
                    .append(lines.concat().into(), Cursors::new())
                    .await,
                Ok(Appended::Stored)
            );
        }
    }

    /// Appends whatever of the script is not stored yet.
    pub(crate) async fn follow(&mut self, script: &Script) {
        self.append(&script.lines[self.writer.position() as usize..])
            .await;
    }

    pub(crate) fn log_of(&self, name: Service) -> &Memory {
        &self.outputs[place_of(name)]
    }

    pub(crate) fn start<D: Decider>(&mut self) {
        let upstream = D::UPSTREAM.map(|name| (name, self.log_of(name).log()));
        let logs = Replay::new(
            D::SERVICE,
            Sources {
                input: self.input.log(),
                upstream,
            },
            self.log_of(D::SERVICE).clone(),
        );
        let snapshots = self.snapshot_stores[place_of(D::SERVICE)].snapshots(D::SERVICE.as_str());
        let service =
            ServiceLoop::<D, _, _>::new(logs, snapshots, watch::channel(Progress::default()).0);
        self.instances.push(
            self.running
                .spawn(async { panic!("{}", service.run(mpsc::channel(1).1).await) }),
        );
    }

    pub(crate) fn start_all(&mut self) {
        self.start::<Economy>();
        self.start::<Progression>();
        self.start::<Towns>();
    }

    pub(crate) fn kill(&mut self, which: usize) {
        if !self.instances.is_empty() {
            self.instances.remove(which % self.instances.len()).abort();
        }
    }

    /// Time is paused, so this passes as soon as every service is idle.
    pub(crate) async fn settle(&mut self) {
        tokio::time::sleep(Duration::from_secs(20)).await;
        while let Some(ended) = self.running.try_join_next() {
            assert!(
                ended.is_err_and(|error| error.is_cancelled()),
                "a service halted"
            );
        }
    }

    /// Each of the script's events is stored once, and nothing else is.
    pub(crate) async fn assert_holds(&mut self, script: &Script) {
        self.settle().await;
        for (log, expected) in self.outputs.iter().zip(&script.expected) {
            assert_eq!(log.text().await, *expected);
        }
    }
}

fn place_of(name: Service) -> usize {
    Service::ALL
        .iter()
        .position(|known| *known == name)
        .unwrap()
}
