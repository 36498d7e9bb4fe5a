//! Each test sends a world what a game would, and reads what a game could.

mod presence;
mod requests;
mod soak;

use serde_json::{Value, json};
use tollgate_protocol::wire::read_event;

use super::*;
use crate::{Plan, json_lines::json_lines};

struct Game {
    world: World,
    now: Timestamp,
    /// All that has been stored, the sims' own events too.
    log: Vec<Record>,
    /// How much of the log [`Self::answers`] has given.
    heard: usize,
}

impl Game {
    fn new(clock: &str) -> Self {
        let now = Plan::DEFAULT_START;
        let created = json!({
            "id": "w",
            "world": "w",
            "type": "world.created",
            "at": now,
            "data": { "clock": clock },
        });
        let event = read_event(created.to_string().as_bytes()).unwrap();
        let Input::WorldCreated(created) = &event.body else {
            unreachable!()
        };
        let world = World::new(&event, created);
        Self {
            world,
            now,
            log: vec![Record::bare(event, now)],
            heard: 0,
        }
    }

    /// A small region, with `ash` at a place in it. Only `glade` is near the town.
    fn at(place: &str) -> Self {
        let mut game = Self::new("manual");
        game.map("vale");
        game.enter(place);
        game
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
        let record = Record::bare(event, self.now);
        self.world.apply(&record, &[]);
        self.log.push(record);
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
