//! Each test sends a world what a game would, and reads what a game could.

mod hunting;
mod presence;
mod requests;
mod shops;
mod soak;

use serde_json::{Value, json};
use tollgate_engine::{
    Services,
    book::{Book, COMPLETE, OverlayFile},
};
use tollgate_events::{Edition, Service};
use tollgate_protocol::wire::read_event;

use super::*;
use crate::{Plan, field::Group, json_lines::json_lines};

struct Game {
    world: World,
    now: Timestamp,
    /// All that has been stored, the sims' own events too.
    log: Vec<Record>,
    /// Payout's events for each of `log`.
    results: Vec<Vec<Derived>>,
    book: Book,
    /// The rules' own services. With none, no event has a result.
    services: Option<Services>,
    /// How much of the log [`Self::answers`] has given.
    heard: usize,
}

fn of_kind(answers: &[Value], kind: &str) -> Vec<Value> {
    answers
        .iter()
        .filter(|answer| answer["kind"] == kind)
        .cloned()
        .collect()
}

fn overlaid(book: &Book, toml: &str) -> Result<Book, String> {
    let file = OverlayFile::parse("test.toml", toml).unwrap();
    book.overlaid(file.overlay())
        .map_err(|fault| fault.to_string())
}

impl Game {
    fn new(clock: &str) -> Self {
        Self::created(clock, Book::default(), None)
    }

    /// A world with the default book and `toml` on it, whose events get their real results.
    fn under(clock: &str, toml: &str) -> Self {
        let book = overlaid(&Book::default(), toml).unwrap();
        Self::created(clock, book, Some(Services::default()))
    }

    fn created(clock: &str, book: Book, services: Option<Services>) -> Self {
        let now = Plan::DEFAULT_START;
        let created = json!({
            "id": "w",
            "world": "w",
            "type": "world.created",
            "at": now,
            "data": { "clock": clock, "edition": Edition::NEWEST },
        });
        let event = read_event(created.to_string().as_bytes()).unwrap();
        let Input::WorldCreated(created) = &event.body else {
            unreachable!()
        };
        let mut game = Self {
            world: World::new(&event, created),
            now,
            log: Vec::new(),
            results: Vec::new(),
            book,
            services,
            heard: 0,
        };
        game.store(event);
        game
    }

    /// A small region, with `ash` at a place in it. Only `glade` is near the town.
    fn at(place: &str) -> Self {
        Self::new("manual").in_vale(place)
    }

    fn in_vale(mut self, place: &str) -> Self {
        self.map("vale");
        self.enter(place);
        self
    }

    fn publish(&mut self, toml: &str) {
        self.book = overlaid(&self.book, toml).unwrap();
        self.send_as(None, "rules.published", json!({ "rules": {} }));
    }

    /// The events of a type that the sims have sent.
    fn sent(&self, type_name: &str) -> Vec<Value> {
        let events = self.log.iter().map(|record| &record.event);
        events
            .filter(|event| event.server == Some(SERVER) && event.body.type_name() == type_name)
            .map(|event| serde_json::from_slice(&json_lines([event])).unwrap())
            .collect()
    }

    /// The data of payout's events of a type.
    fn derived(&self, type_name: &str) -> Vec<Value> {
        let bodies = self.results.iter().flatten().map(|result| &result.body);
        let wanted = bodies.filter(|body| body.type_name() == type_name);
        wanted.map(|body| json!(body)).collect()
    }

    /// The party that `ash` leads.
    fn party(&mut self) -> &mut Group {
        let regions = self.world.regions.values_mut();
        let mut groups = regions.flat_map(|region| &mut region.groups);
        groups.find(|group| group.leader.is_some()).unwrap()
    }

    fn map(&mut self, region: &str) {
        let grounds = json!([
            { "place": "glade", "level": 5, "x": 200, "z": 0 },
            { "place": "crypt", "level": 30, "kind": "catacomb", "x": 2000, "z": 0 },
        ]);
        self.send_as(
            None,
            "region.mapped",
            json!({ "region": region, "grounds": grounds }),
        );
    }

    fn enter(&mut self, place: &str) {
        self.send(
            "region.entered",
            json!({ "region": "vale", "place": place, "level": 5 }),
        );
    }

    fn send(&mut self, type_name: &str, data: Value) {
        self.send_as(Some("ash"), type_name, data);
    }

    fn send_as(&mut self, player: Option<&str>, type_name: &str, data: Value) {
        let id = format!("e{}", self.log.len());
        let at = self.now;
        let event = json!({
            "id": id,
            "world": "w",
            "type": type_name,
            "at": at,
            "player": player,
            "data": data,
        });
        self.store(read_event(event.to_string().as_bytes()).unwrap());
        while let Some(own) = self.world.resources.link.unsent.front().cloned() {
            self.store(own);
        }
    }

    fn store(&mut self, event: Event) {
        let mut record = Record::bare(event, self.now);
        if let Input::WorldCreated(_) | Input::RulesPublished(_) = record.event.body {
            record.book = Some(self.book.clone().into_recorded());
        }
        let mut results = Vec::new();
        if let Some(services) = &mut self.services {
            let [_, payouts, _] = services.decide_all(&record).unwrap();
            results.extend(Service::Payout.derive(&record.event, payouts));
        }
        self.world.apply(&record, &results).unwrap();
        self.log.push(record);
        self.results.push(results);
    }

    fn wait_s(&mut self, mut seconds: Seconds) {
        while seconds > 0 {
            let step = seconds.min(MAX_PLAYED_AT_ONCE_S);
            self.now = self.now.plus_s(step);
            seconds -= step;
            let type_name = if self.world.clock == ClockKind::Wall {
                "sims.ticked"
            } else {
                "clock.advanced"
            };
            self.send_as(None, type_name, json!({}));
        }
    }

    fn view_of(&self, region: &'static str) -> Value {
        self.world.view(&Topic {
            region: Id::literal(region),
            player: Some(Id::literal("ash")),
            page: None,
        })
    }

    fn sims(&self, wanted: impl Fn(&Value) -> bool) -> Vec<Value> {
        self.view_of("vale")["sims"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|sim| wanted(sim))
            .cloned()
            .collect()
    }

    fn ids(&self, kind: &str) -> Vec<Value> {
        self.sims(|sim| sim["kind"] == kind)
            .iter()
            .map(|sim| sim["sim"].clone())
            .collect()
    }

    fn mates(&self) -> Vec<Value> {
        self.sims(|sim| sim["in_your_party"] == true)
    }

    /// Those that were published since the last call.
    fn answers(&mut self) -> Vec<Value> {
        let new = &self.log[std::mem::replace(&mut self.heard, self.log.len())..];
        new.iter()
            .filter(|record| matches!(record.event.body, Input::SimAnswered(_)))
            .map(|record| json!(record.event.body))
            .collect()
    }

    /// The answer's `reason` if it is a refusal, and else its `kind`.
    #[track_caller]
    fn ask(&mut self, type_name: &str, data: Value) -> String {
        self.answers();
        self.send(type_name, data);
        let [answer] = &self.answers()[..] else {
            panic!("{type_name} did not get one answer")
        };
        answer["reason"]
            .as_str()
            .or(answer["kind"].as_str())
            .unwrap()
            .into()
    }

    /// Invites some of the town's crowd, and gives their ids.
    fn recruit(&mut self, count: usize) -> Vec<Value> {
        let ids = self.ids("townsfolk")[..count].to_vec();
        ids.iter()
            .for_each(|sim| assert_eq!(self.ask("sim.invited", json!({ "sim": sim })), "joined"));
        ids
    }
}
