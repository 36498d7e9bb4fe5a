//! One `manual` world in memory, with a time of its own that a test moves.

use serde_json::{Value, json};
use tollgate_decider::Decider;
use tollgate_engine::{
    Output, Pipeline,
    book::{Overlay, OverlayFile},
};
use tollgate_events::{
    Timestamp,
    derived::Derived,
    input::{Event, Record},
    to_json,
};
use tollgate_payout::view::{Query, Topic};
use tollgate_protocol::{answer::Verdict, wire::read_event};

/// A Monday, at ten in the morning.
pub const START: &str = "2026-01-05T10:00:00Z";
pub const HOUR: i64 = 3600;

pub struct Game {
    pub pipeline: Pipeline,
    pub now: Timestamp,
    sent: u32,
}

/// What one input caused.
#[derive(Debug, Clone, PartialEq)]
pub struct Caused(pub Vec<Value>);

pub fn overlay(toml: &str) -> Overlay {
    OverlayFile::parse("test.toml", toml)
        .unwrap()
        .overlay()
        .clone()
}

pub fn event(event: &Value) -> Event {
    read_event(event.to_string().as_bytes()).unwrap()
}

/// `base` with the keys of `extra` on top. A null takes its key away.
pub fn merged(mut base: Value, extra: Value) -> Value {
    let keys = base.as_object_mut().unwrap();
    keys.extend(extra.as_object().unwrap().clone());
    keys.retain(|_, value| !value.is_null());
    base
}

/// The pipeline stores nothing, and a line that a service could write and not read would halt it for good.
fn assert_all_can_be_read_back(event: Event, outputs: &[Output]) {
    let line = to_json(&Record::bare(event, Timestamp::default()));
    assert_eq!(to_json(&Record::parse(&line).unwrap()), line);
    for output in outputs {
        if let Output::Derived(event) = output {
            assert_eq!(event.to_json(), to_json(event));
            let worded = Derived {
                body: event.body.in_words().into_owned(),
                ..event.clone()
            };
            assert_eq!(Derived::parse(&to_json(event)).unwrap(), worded);
        }
    }
}

/// So every scenario also shows that the state which it reaches adds up, and comes back whole from a snapshot.
impl Drop for Game {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            assert_eq!(self.pipeline.services.economy.faults(), []);
            let packed = postcard::to_stdvec(&self.pipeline).unwrap();
            let unpacked: Pipeline = postcard::from_bytes(&packed).unwrap();
            assert!(
                unpacked
                    .services
                    .states()
                    .eq(self.pipeline.services.states())
            );
            assert_eq!(postcard::to_stdvec(&unpacked).unwrap().len(), packed.len());
        }
    }
}

impl Default for Game {
    fn default() -> Self {
        Self::new()
    }
}

impl Game {
    pub fn new() -> Self {
        Self::with("")
    }

    pub fn with(toml: &str) -> Self {
        Self::created(START, json!({ "rules": overlay(toml) }))
    }

    pub fn on_edition_1(toml: &str) -> Self {
        Self::created(START, json!({ "edition": 1, "rules": overlay(toml) }))
    }

    pub fn created(at: &str, data: Value) -> Self {
        let mut game = Self {
            pipeline: Pipeline::default(),
            now: at.parse().unwrap(),
            sent: 0,
        };
        game.world("world.created", data);
        game
    }

    /// Plays a file of `tests/cases`, whose world is `w`. Returns all that it caused.
    pub fn from_case(lines: &str) -> (Self, Caused) {
        let mut game = Self {
            pipeline: Pipeline::default(),
            now: Timestamp::default(),
            sent: 0,
        };
        let mut caused = Vec::new();
        for line in lines.lines() {
            caused.extend(game.submit(serde_json::from_str(line).unwrap()).unwrap().0);
        }
        (game, Caused(caused))
    }

    /// The default book, with `ash` in these professions.
    pub fn working(professions: &[&str]) -> Self {
        Self::new().hiring("ash", professions)
    }

    pub fn hiring(mut self, player: &str, professions: &[&str]) -> Self {
        for profession in professions {
            self.send(
                player,
                "profession.selected",
                json!({ "profession": profession }),
            )
            .data("slot.filled");
        }
        self
    }

    pub fn wait(&mut self, seconds: i64) -> &mut Self {
        self.now = self.now.plus_s(seconds);
        self
    }

    /// Sets the time to so many seconds after [`START`].
    pub fn at(&mut self, seconds: i64) -> &mut Self {
        self.now = START.parse::<Timestamp>().unwrap().plus_s(seconds);
        self
    }

    pub fn begin_edition_2(&mut self) -> &mut Self {
        self.world("edition.began", json!({ "edition": 2 }));
        self
    }

    /// `fields` is laid over an envelope with a new id and the game's time.
    pub fn submit(&mut self, fields: Value) -> Result<Caused, String> {
        self.sent += 1;
        let whole = merged(
            json!({ "id": format!("e{}", self.sent), "world": "w", "at": self.now }),
            fields,
        );
        let event = read_event(whole.to_string().as_bytes())
            .map_err(|invalid| invalid.rejection.to_string())?;
        let mut outputs = Vec::new();
        let verdict = self.pipeline.submit(event.clone(), &mut outputs).unwrap();
        assert_all_can_be_read_back(event, &outputs);
        match verdict {
            Verdict::Accepted => Ok(Caused(outputs.iter().map(|output| json!(output)).collect())),
            Verdict::Duplicate => Err("duplicate".into()),
            Verdict::Rejected(rejection) => Err(rejection.to_string()),
        }
    }

    pub fn send(&mut self, player: &str, type_name: &str, data: Value) -> Caused {
        self.submit(json!({ "type": type_name, "player": player, "data": data }))
            .unwrap()
    }

    pub fn world(&mut self, type_name: &str, data: Value) -> Caused {
        self.submit(json!({ "type": type_name, "data": data }))
            .unwrap()
    }

    pub fn publish(&mut self, toml: &str) -> Caused {
        self.world("rules.published", json!({ "rules": overlay(toml) }))
    }

    pub fn advance_to(&mut self, at: &str) -> Caused {
        self.now = at.parse().unwrap();
        self.world("clock.advanced", json!({}))
    }

    /// Unless `extra` says otherwise, in a normal chunk where nobody has been.
    pub fn act_as(&mut self, player: &str, action: &str, extra: Value) -> Caused {
        let pos = json!({ "x": 1_000_000 + self.sent * 16, "y": 70, "z": 0 });
        let data = merged(
            json!({ "action": action, "pos": pos, "zone": "normal" }),
            extra,
        );
        self.send(player, "action.performed", data)
    }

    pub fn act_with(&mut self, action: &str, extra: Value) -> Caused {
        self.act_as("ash", action, extra)
    }

    pub fn act(&mut self, action: &str) -> Caused {
        self.act_with(action, json!({}))
    }

    /// Hands the services a strike directly, as the gateway would in a `wall` world.
    pub fn strike(&mut self, at: &str, type_name: &str, data: Value) -> Caused {
        let line = json!({ "id": "strike", "world": "w", "type": type_name, "at": at, "data": data, "received_at": at });
        let input = Record::parse(&line.to_string()).unwrap();
        let events = self.pipeline.services.take(&input).unwrap();
        Caused(events.map(|event| json!(event)).collect())
    }

    /// Through the next midnight and the night's end.
    pub fn night(&mut self) -> Caused {
        let hour = self.now.micros() / 1_000_000 / HOUR;
        self.now = Timestamp::default().plus_s(((hour - 2).div_euclid(24) * 24 + 26) * HOUR);
        self.world("clock.advanced", json!({}))
    }

    pub fn train(&mut self, skill: &str, xp: u64) -> Caused {
        self.send("ash", "xp.granted", json!({ "skill": skill, "amount": xp }))
    }

    /// One field of `ash`'s state.
    pub fn ash(&self, field: &str) -> Value {
        self.state("ash")[field].clone()
    }

    pub fn grant(&mut self, player: &str, coins: u64) -> &mut Self {
        self.send(
            player,
            "coins.granted",
            json!({ "amount": coins, "reason": "test" }),
        );
        self
    }

    pub fn grant_xp(&mut self, profession: &str, xp: u64) -> Caused {
        self.send(
            "ash",
            "xp.granted",
            json!({ "profession": profession, "amount": xp }),
        )
    }

    pub fn master(&mut self, profession: &str, mastery: &str) -> &mut Self {
        self.grant_xp(profession, 60_000);
        self.send(
            "ash",
            "mastery.selected",
            json!({ "profession": profession, "mastery": mastery }),
        )
        .data("mastery.gained");
        self
    }

    pub fn buy(&mut self, item: &str) -> Caused {
        self.send("ash", "shop.ordered", json!({ "item": item }))
    }

    pub fn buy_booster(&mut self, level: u32) -> Caused {
        self.send(
            "ash",
            "shop.ordered",
            json!({ "item": "booster", "level": level }),
        )
    }

    pub fn read(&self, topic: Topic) -> Result<Value, String> {
        self.pipeline.services.economy.answer(&Query {
            world: "w".parse().unwrap(),
            topic,
        })
    }

    pub fn state(&self, player: &str) -> Value {
        player_state(&self.pipeline, player)
    }

    pub fn balance(&self, player: &str) -> Value {
        self.state(player)["balance"].clone()
    }

    pub fn job(&self, profession: &str) -> Value {
        self.state("ash")["professions"][profession].clone()
    }

    /// Why `ash`'s request is refused, having checked that it changed nothing.
    pub fn refusal(&mut self, type_name: &str, data: Value) -> String {
        self.refusal_of("ash", type_name, data)
    }

    #[track_caller]
    pub fn refusal_of(&mut self, player: &str, type_name: &str, data: Value) -> String {
        self.send(player, "player.active", json!({}));
        let before: Vec<_> = self.pipeline.services.states().collect();
        let caused = self.send(player, type_name, data);
        // Progression tells payout what is in force before payout decides.
        let mut types = caused.types();
        types.retain(|kind| *kind != "effects.applied");
        assert_eq!(types, ["request.refused"]);
        assert_eq!(self.pipeline.services.states().collect::<Vec<_>>(), before);
        caused.data("request.refused")["reason"]
            .as_str()
            .unwrap()
            .into()
    }
}

impl Caused {
    pub fn types(&self) -> Vec<&str> {
        self.0
            .iter()
            .map(|event| event["type"].as_str().unwrap())
            .collect()
    }

    pub fn of_type(&self, type_name: &str) -> Vec<&Value> {
        self.0
            .iter()
            .filter(|event| event["type"] == type_name)
            .collect()
    }

    /// One field of the data of each event of a type.
    pub fn each(&self, type_name: &str, field: &str) -> Vec<Value> {
        self.of_type(type_name)
            .iter()
            .map(|event| event["data"][field].clone())
            .collect()
    }

    /// The id of the input.
    pub fn cause(&self) -> Value {
        self.0[0]["cause"].clone()
    }

    pub fn has(&self, type_name: &str) -> bool {
        !self.of_type(type_name).is_empty()
    }

    /// The data of the only event of a type.
    #[track_caller]
    pub fn data(&self, type_name: &str) -> Value {
        match self.of_type(type_name).as_slice() {
            [only] => only["data"].clone(),
            _ => panic!("expected one {type_name} in {:#}", json!(self.0)),
        }
    }

    #[track_caller]
    pub fn receipt(&self) -> Value {
        self.data("payout.issued")
    }

    #[track_caller]
    pub fn gross(&self) -> Value {
        self.receipt()["gross"].clone()
    }

    /// Steps count from 1.
    #[track_caller]
    pub fn factor(&self, step: usize) -> Value {
        self.receipt()["factors"][step - 1].clone()
    }

    /// `paid`, or the reason for the skip.
    #[track_caller]
    pub fn paid_or_skipped(&self) -> Value {
        if self.has("payout.issued") {
            json!("paid")
        } else {
            self.data("payout.skipped")["reason"].clone()
        }
    }
}

pub(crate) fn player_state(pipeline: &Pipeline, player: &str) -> Value {
    pipeline
        .services
        .states()
        .find(|state| state["player"] == player)
        .unwrap()
}
