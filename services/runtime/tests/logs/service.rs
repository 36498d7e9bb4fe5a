use std::time::Duration;

use serde_json::{Value, json};
use tokio::{
    sync::{mpsc, watch},
    task::JoinSet,
};
use tollgate_engine::{
    Decider, Economy, Progression, Services, Towns,
    admission::{Admission, Candidate},
};
use tollgate_events::{
    decision::Service as Name,
    derived::Logged,
    input::{Event, Record},
    to_json,
};
use tollgate_runtime::{
    Progress,
    log::{Appended, Cursors, Log},
    replay::Sources,
    service::Service,
};

use crate::memory::{Fate, Memory};

/// A partition, with what each service's log should come to hold.
struct Partition {
    input: Memory,
    writer: Log<Memory>,
    admission: Admission,
    outputs: [Memory; 3],
    services: Services,
    expected: [String; 3],
    running: JoinSet<()>,
}

impl Partition {
    /// Ten players in a town, connected and awake, with coins to be fined.
    async fn new() -> Self {
        let (input, admission, outputs, services, expected, running) = <(Memory, _, _, _, _, _)>::default();
        let mut partition =
            Self { writer: input.log(), input, admission, outputs, services, expected, running };
        partition.send(json!({ "type": "world.created" })).await;
        partition.send(json!({ "type": "town.founded", "data": { "town": "oak" } })).await;
        for player in 0..10 {
            for (type_name, data) in [
                ("player.joined", json!({})),
                ("town.joined", json!({ "town": "oak" })),
                ("coins.granted", json!({ "amount": 100, "reason": "test" })),
            ] {
                partition.send(json!({ "type": type_name, "player": player, "data": data })).await;
            }
        }
        partition
    }

    async fn send(&mut self, mut fields: Value) {
        (fields["id"], fields["world"]) = (json!(self.writer.position()), json!("w"));
        fields.as_object_mut().unwrap().entry("at").or_insert(json!("2026-01-05T22:00:00Z"));
        let mut batch = self.admission.begin(None);
        self.admission.admit(
            &mut batch,
            &Candidate::new(Event::from_wire(fields.to_string().as_bytes()).unwrap()),
            None,
        );
        for (input, record) in (self.writer.position() + 1..).zip(batch.records()) {
            for (expected, events) in self.expected.iter_mut().zip(self.services.take(record).unwrap()) {
                let mut lines = Vec::new();
                Logged::write(&mut lines, input, &record.event, &events);
                expected.push_str(str::from_utf8(&lines).unwrap());
            }
        }
        let body: String = batch.records().iter().map(|record: &Record| to_json(record) + "\n").collect();
        assert_eq!(self.writer.append(body.into(), Cursors::new()).await, Ok(Appended::Stored));
        self.admission.absorb(batch);
    }

    async fn night(&mut self, day: u32) {
        self.send(json!({ "type": "clock.advanced", "at": format!("2026-01-{day:02}T02:00:00Z") })).await;
    }

    fn log_of(&self, name: Name) -> &Memory {
        &self.outputs[Name::ALL.iter().position(|known| *known == name).unwrap()]
    }

    fn start<D: Decider>(&mut self) {
        let sources = Sources {
            input: self.input.log(),
            upstream: D::UPSTREAM.map(|name| (name, self.log_of(name).log())),
        };
        let service = Service::<D, _>::new(
            sources,
            self.log_of(D::SERVICE).clone(),
            watch::channel(Progress::default()).0,
        );
        self.running.spawn(async { panic!("{}", service.run(mpsc::channel(1).1).await) });
    }

    fn start_all(&mut self) {
        self.start::<Economy>();
        self.start::<Progression>();
        self.start::<Towns>();
    }

    /// Time is paused, so this passes as soon as every service is idle.
    async fn settle(&mut self) {
        tokio::time::sleep(Duration::from_secs(20)).await;
        assert!(self.running.try_join_next().is_none(), "a service halted");
    }

    async fn assert_each_event_is_stored_once(&mut self) {
        self.settle().await;
        for (log, expected) in self.outputs.iter().zip(&self.expected) {
            assert_eq!(log.text().await, *expected);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_night_is_stored_once_whichever_write_its_service_dies_at() {
    for (death, writes_before) in [Fate::DiesBefore, Fate::DiesAfter]
        .into_iter()
        .flat_map(|death| (0..9).map(move |writes| (death, writes)))
    {
        let mut partition = Partition::new().await;
        partition.start_all();
        partition.settle().await;
        for log in &partition.outputs {
            log.contents().fates.extend(std::iter::repeat_n(Fate::Stored, writes_before).chain([death]));
        }
        partition.night(6).await;
        for _ in 0..3 {
            partition.settle().await;
            partition.running.shutdown().await;
            partition.start_all();
        }
        partition.assert_each_event_is_stored_once().await;
        let town = partition.log_of(Name::Town).text().await;
        assert_eq!(
            ["toll.taken", "siege.resolved"].map(|type_name| town.matches(type_name).count()),
            [10, 1]
        );
    }
}

#[tokio::test(start_paused = true)]
async fn two_midnights_that_pass_while_all_is_down_both_run_in_order() {
    let mut partition = Partition::new().await;
    partition.night(7).await;
    partition.start_all();
    partition.assert_each_event_is_stored_once().await;
    assert_eq!(partition.log_of(Name::Town).text().await.matches("siege.resolved").count(), 2);
}

#[tokio::test(start_paused = true)]
async fn payout_never_passes_progression_and_the_town_waits_for_neither() {
    let mut partition = Partition::new().await;
    partition.night(6).await;
    partition.start::<Economy>();
    partition.start::<Towns>();
    partition.settle().await;
    assert_eq!(partition.log_of(Name::Payout).contents().messages.len(), 0);
    assert_eq!(partition.log_of(Name::Town).text().await, partition.expected[2]);
    partition.start::<Progression>();
    partition.assert_each_event_is_stored_once().await;
    assert_eq!(partition.expected[1].matches("fine:passed_out").count(), 10);
}

#[tokio::test(start_paused = true)]
async fn rivals_with_lost_writes_and_lost_acknowledgements_store_each_event_once() {
    let mut partition = Partition::new().await;
    for log in &partition.outputs {
        let fates = [Fate::Stored, Fate::StoredUnacknowledged, Fate::Stored, Fate::Stored, Fate::Dropped];
        log.contents().fates.extend(fates.into_iter().cycle().take(60));
    }
    (0..3).for_each(|_| partition.start_all());
    for day in 6..9 {
        partition.night(day).await;
        tokio::time::sleep(Duration::from_millis(150)).await;
    }
    partition.assert_each_event_is_stored_once().await;
}

#[tokio::test(start_paused = true)]
async fn recovery_folds_what_was_recorded_even_where_this_build_would_decide_otherwise() {
    let mut partition = Partition::new().await;
    partition.start_all();
    partition.settle().await;
    partition.running.shutdown().await;
    let recorded = partition.log_of(Name::Payout).commits().await.unwrap();
    partition.outputs[1] = Memory::default();
    let mut other_build = partition.outputs[1].log();
    for commit in recorded {
        let body = str::from_utf8(&commit.body).unwrap().replace(r#""amount":"100""#, r#""amount":"70""#);
        assert_eq!(other_build.append(body.into(), commit.cursors).await, Ok(Appended::Stored));
    }
    partition.start_all();
    partition.night(6).await;
    partition.settle().await;
    assert_eq!(
        partition.log_of(Name::Payout).text().await.matches(r#""amount":"7","reason":"passed_out""#).count(),
        10
    );
}
