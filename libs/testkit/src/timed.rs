//! A world whose tests name the time of each event.

use serde_json::{Value, json};
use tollgate_engine::{Output, Pipeline};
use tollgate_protocol::answer::Verdict;

use crate::game::{event, overlay, player_state};

/// Each event is at a time of 5 January 2026, and gets a new id.
#[derive(Default)]
pub struct TimedWorld {
    pub pipeline: Pipeline,
    sent: u32,
}

impl TimedWorld {
    pub fn with(toml: &str) -> Self {
        let mut world = Self::default();
        world
            .send(
                "10:00",
                None,
                "world.created",
                json!({ "rules": overlay(toml) }),
            )
            .unwrap();
        world
    }

    /// What it caused, or its rejection.
    pub fn send(
        &mut self,
        time: &str,
        player: Option<&str>,
        type_name: &str,
        data: Value,
    ) -> Result<Vec<Value>, String> {
        self.sent += 1;
        let at = if time.len() == 5 {
            format!("2026-01-05T{time}:00Z")
        } else {
            time.into()
        };
        let sent = json!({ "id": self.sent, "world": "w", "type": type_name, "at": at, "player": player, "data": data });
        let mut outputs = Vec::<Output>::new();
        match self.pipeline.submit(event(&sent), &mut outputs).unwrap() {
            Verdict::Rejected(rejection) => Err(rejection.to_string()),
            _ => Ok(outputs.iter().map(|output| json!(output)).collect()),
        }
    }

    pub fn play(&mut self, player: &str, type_name: &str, data: Value) -> Vec<Value> {
        self.send("10:00", Some(player), type_name, data).unwrap()
    }

    pub fn dig(&mut self, player: &str) -> Value {
        let data = json!({ "action": "mine.iron_ore", "pos": { "x": self.sent * 16, "z": 0 }, "zone": "normal" });
        self.play(player, "action.performed", data)
            .into_iter()
            .find(|event| event["type"] == "payout.issued")
            .unwrap()
    }

    pub fn state(&self, player: &str) -> Value {
        player_state(&self.pipeline, player)
    }
}

pub fn types(events: &[Value]) -> Vec<&str> {
    events
        .iter()
        .map(|event| event["type"].as_str().unwrap())
        .collect()
}
