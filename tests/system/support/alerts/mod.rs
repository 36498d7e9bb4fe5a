//! Economic alerts: what raises one, the webhook, and pausing a key.

mod pausing;
mod raising;
mod receiver;
mod webhook;

use std::cell::Cell;

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::Stack;

/// The `manual` world `w`, in which the key `lobby` grants. Days count from 1, in January 2026.
struct Game {
    lobby: String,
    events: Cell<u32>,
}

impl Game {
    /// With three ordinary days, on each of which twenty players get 30.
    fn with_history(stack: &Stack, created: Value) -> Self {
        let lobby = "keys create lobby --role game --world w --grant quest --grant sell --daily-cap 9000000";
        let game = Self {
            lobby: stack
                .run(&Vec::from_iter(lobby.split(' ')))
                .ok()
                .trim()
                .into(),
            events: Cell::default(),
        };
        stack.publish(&game.event(1, "world.created", None, created));
        for day in 1..=3 {
            game.grant_to_all(stack, day, 30);
        }
        game
    }

    /// At noon UTC.
    fn event(&self, day: u32, type_name: &str, player: Option<&str>, data: Value) -> String {
        let id = format!("e{}", self.events.replace(self.events.get() + 1));
        let at = format!("2026-01-{day:02}T12:00:00Z");
        let mut event =
            json!({ "id": id, "world": "w", "type": type_name, "at": at, "data": data });
        if let Some(player) = player {
            event["player"] = player.into();
        }
        format!("{event}\n")
    }

    fn granting(&self, day: u32, player: &str, reason: &str, amount: u32) -> String {
        let data = json!({ "amount": amount, "reason": reason });
        self.event(day, "coins.granted", Some(player), data)
    }

    fn grant_to_all(&self, stack: &Stack, day: u32, amount: u32) {
        let grant = |number| self.granting(day, &format!("p{number}"), "quest", amount);
        self.send(stack, &String::from_iter((0..20).map(grant)));
    }

    /// Gives the event's id.
    fn grant(&self, stack: &Stack, day: u32, player: &str, reason: &str, amount: u32) -> String {
        let id = format!("e{}", self.events.get());
        self.send(stack, &self.granting(day, player, reason, amount));
        id
    }

    /// As `lobby`. It returns when the events are in SQL.
    fn send(&self, stack: &Stack, events: &str) {
        let mut publish = stack.command(&["publish", "-", "--wait"]);
        crate::harness::run(publish.env("TOLLGATE_TOKEN", &self.lobby), events).ok();
    }

    /// Why a small grant is rejected, if it is.
    fn rejection(&self, stack: &Stack, day: u32) -> Option<String> {
        let grant = self.granting(day, "p0", "quest", 1);
        let (_, reply) = stack.request(Method::POST, "/v1/events", &self.lobby, &grant);
        reply["results"][0]["reason"].as_str().map(String::from)
    }
}

fn alerts_on(stack: &Stack, day: u32) -> Vec<String> {
    stack.sql(&format!(
        "SELECT kind, subject, amount, reason, usual, threshold FROM alerts
         WHERE (world, day) = ('w', '2026-01-{day:02}') ORDER BY kind, subject"
    ))
}

/// Of the latest alert of this kind.
fn id_of(stack: &Stack, kind: &str) -> String {
    let sql =
        format!("SELECT id FROM alerts WHERE (world, kind) = ('w', '{kind}') ORDER BY day DESC");
    stack.sql(&sql).remove(0)
}
