//! One `manual` world in memory, with a time of its own that a test moves.

use serde_json::{Value, json};
use tollgate_engine::{
    Pipeline,
    book::{Overlay, Source},
};
use tollgate_events::{Timestamp, answer::Verdict, input::Event};
use tollgate_payout::view::{Query, Topic};

/// A Monday, at ten in the morning.
pub(crate) const START: &str = "2026-01-05T10:00:00Z";
pub(crate) const HOUR: i64 = 3600;

pub(crate) struct Game {
    pub pipeline: Pipeline,
    pub now: Timestamp,
    sent: u32,
}

/// What one input caused.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Caused(pub Vec<Value>);

pub(crate) fn overlay(toml: &str) -> Overlay {
    Source::parse("test.toml", toml).unwrap().overlay().clone()
}

pub(crate) fn event(event: &Value) -> Event {
    Event::from_wire(event.to_string().as_bytes()).unwrap()
}

/// `base` with the keys of `extra` on top. A null takes its key away.
pub(crate) fn merged(mut base: Value, extra: Value) -> Value {
    let keys = base.as_object_mut().unwrap();
    keys.extend(extra.as_object().unwrap().clone());
    keys.retain(|_, value| !value.is_null());
    base
}

impl Game {
    pub(crate) fn new() -> Self {
        Self::with("")
    }

    pub(crate) fn with(toml: &str) -> Self {
        Self::created(START, json!({ "rules": overlay(toml) }))
    }

    pub(crate) fn created(at: &str, data: Value) -> Self {
        let mut game = Self { pipeline: Pipeline::default(), now: at.parse().unwrap(), sent: 0 };
        game.world("world.created", data);
        game
    }

    /// The default book, with `ash` in these professions.
    pub(crate) fn working(professions: &[&str]) -> Self {
        Self::new().hiring("ash", professions)
    }

    pub(crate) fn hiring(mut self, player: &str, professions: &[&str]) -> Self {
        for profession in professions {
            self.send(player, "profession.selected", json!({ "profession": profession })).data("slot.filled");
        }
        self
    }

    pub(crate) fn wait(&mut self, seconds: i64) -> &mut Self {
        self.now = self.now.plus_s(seconds);
        self
    }

    /// `fields` is laid over an envelope with a new id and the game's time.
    pub(crate) fn submit(&mut self, fields: Value) -> Result<Caused, String> {
        self.sent += 1;
        let whole = merged(json!({ "id": format!("e{}", self.sent), "world": "w", "at": self.now }), fields);
        let event =
            Event::from_wire(whole.to_string().as_bytes()).map_err(|unfit| unfit.rejection.to_string())?;
        let mut outputs = Vec::new();
        match self.pipeline.submit(event, &mut outputs).unwrap() {
            Verdict::Accepted => Ok(Caused(outputs.iter().map(|output| json!(output)).collect())),
            Verdict::Duplicate => Err("duplicate".into()),
            Verdict::Rejected(rejection) => Err(rejection.to_string()),
        }
    }

    pub(crate) fn send(&mut self, player: &str, type_name: &str, data: Value) -> Caused {
        self.submit(json!({ "type": type_name, "player": player, "data": data })).unwrap()
    }

    pub(crate) fn world(&mut self, type_name: &str, data: Value) -> Caused {
        self.submit(json!({ "type": type_name, "data": data })).unwrap()
    }

    pub(crate) fn publish(&mut self, toml: &str) -> Caused {
        self.world("rules.published", json!({ "rules": overlay(toml) }))
    }

    pub(crate) fn advance_to(&mut self, at: &str) -> Caused {
        self.now = at.parse().unwrap();
        self.world("clock.advanced", json!({}))
    }

    /// Unless `extra` says otherwise, in a normal chunk where nobody has been.
    pub(crate) fn act_as(&mut self, player: &str, action: &str, extra: Value) -> Caused {
        let pos = json!({ "x": 1_000_000 + self.sent * 16, "y": 70, "z": 0 });
        let data = merged(json!({ "action": action, "pos": pos, "zone": "normal" }), extra);
        self.send(player, "action.performed", data)
    }

    pub(crate) fn act_with(&mut self, action: &str, extra: Value) -> Caused {
        self.act_as("ash", action, extra)
    }

    pub(crate) fn act(&mut self, action: &str) -> Caused {
        self.act_with(action, json!({}))
    }

    pub(crate) fn grant(&mut self, player: &str, coins: u64) -> &mut Self {
        self.send(player, "coins.granted", json!({ "amount": coins, "reason": "test" }));
        self
    }

    pub(crate) fn grant_xp(&mut self, profession: &str, xp: u64) -> Caused {
        self.send("ash", "xp.granted", json!({ "profession": profession, "amount": xp }))
    }

    pub(crate) fn master(&mut self, profession: &str, mastery: &str) -> &mut Self {
        self.grant_xp(profession, 60_000);
        self.send("ash", "mastery.selected", json!({ "profession": profession, "mastery": mastery }))
            .data("mastery.gained");
        self
    }

    pub(crate) fn buy(&mut self, item: &str) -> Caused {
        self.send("ash", "shop.ordered", json!({ "item": item }))
    }

    pub(crate) fn buy_booster(&mut self, level: u32) -> Caused {
        self.send("ash", "shop.ordered", json!({ "item": "booster", "level": level }))
    }

    pub(crate) fn read(&self, topic: Topic) -> Result<Value, String> {
        self.pipeline.economy().answer(&Query { world: "w".parse().unwrap(), topic })
    }

    pub(crate) fn state(&self, player: &str) -> Value {
        self.read(Topic::Player(player.parse().unwrap())).unwrap()
    }

    pub(crate) fn balance(&self, player: &str) -> Value {
        self.state(player)["balance"].clone()
    }

    pub(crate) fn job(&self, profession: &str) -> Value {
        self.state("ash")["professions"][profession].clone()
    }

    /// Why `ash`'s request is refused, having checked that it changed nothing.
    pub(crate) fn refusal(&mut self, type_name: &str, data: Value) -> String {
        self.send("ash", "player.active", json!({}));
        let before = self.state("ash");
        let caused = self.send("ash", type_name, data);
        assert_eq!(caused.types(), ["request.refused"]);
        assert_eq!(self.state("ash"), before);
        caused.data("request.refused")["reason"].as_str().unwrap().into()
    }
}

impl Caused {
    pub(crate) fn types(&self) -> Vec<&str> {
        self.0.iter().map(|event| event["type"].as_str().unwrap()).collect()
    }

    pub(crate) fn of_type(&self, type_name: &str) -> Vec<&Value> {
        self.0.iter().filter(|event| event["type"] == type_name).collect()
    }

    /// One field of the data of each event of a type.
    pub(crate) fn each(&self, type_name: &str, field: &str) -> Vec<Value> {
        self.of_type(type_name).iter().map(|event| event["data"][field].clone()).collect()
    }

    pub(crate) fn has(&self, type_name: &str) -> bool {
        !self.of_type(type_name).is_empty()
    }

    /// The data of the only event of a type.
    #[track_caller]
    pub(crate) fn data(&self, type_name: &str) -> Value {
        match self.of_type(type_name).as_slice() {
            [only] => only["data"].clone(),
            _ => panic!("expected one {type_name} in {:#}", json!(self.0)),
        }
    }

    #[track_caller]
    pub(crate) fn receipt(&self) -> Value {
        self.data("payout.issued")
    }

    #[track_caller]
    pub(crate) fn gross(&self) -> Value {
        self.receipt()["gross"].clone()
    }

    /// Steps count from 1.
    #[track_caller]
    pub(crate) fn factor(&self, step: usize) -> Value {
        self.receipt()["factors"][step - 1].clone()
    }

    /// `paid`, or the reason for the skip.
    #[track_caller]
    pub(crate) fn verdict(&self) -> Value {
        if self.has("payout.issued") { json!("paid") } else { self.data("payout.skipped")["reason"].clone() }
    }
}
