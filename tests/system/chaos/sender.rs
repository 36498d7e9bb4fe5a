//! A game server that sends each request until it is answered, and keeps a record of what it sent.

use std::{
    collections::BTreeMap,
    sync::atomic::{AtomicBool, AtomicI64, AtomicU64, Ordering::Relaxed},
    thread::sleep,
    time::{Duration, Instant},
};

use serde_json::{Value, json};
use tollgate_events::Timestamp;

use super::dice::Dice;
use crate::harness::{PATIENCE, Stack};

pub(super) const START: &str = "2026-01-05T10:00:00Z";
const PLAYERS: usize = 12;
const MAX_BATCH: usize = 30;

pub(super) struct World {
    pub id: String,
    /// Since [`START`]. The world's senders share it.
    pub seconds: AtomicI64,
}

pub(super) struct Sender<'a> {
    stack: &'a Stack,
    client: reqwest::Client,
    token: String,
    world: &'a World,
    name: String,
    dice: Dice,
    /// Grants that have not been reversed.
    reversible: Vec<String>,
    pub sent: Sent,
}

/// What one sender knows to be stored.
#[derive(Default)]
pub(super) struct Sent {
    pub world: String,
    /// Each event's id and type, in order.
    pub events: Vec<(String, &'static str)>,
    /// The amount of each grant, by its id.
    pub grants: BTreeMap<String, usize>,
    /// The ids of the grants that were reversed.
    pub reversed: Vec<String>,
    pub names: BTreeMap<String, Option<String>>,
    /// Tries that ended with no answer, or with one that said to try again.
    pub retries: u64,
    /// Events that such a try had stored, so that its retry was told `duplicate`.
    pub stored_unanswered: u64,
    /// Events that were sent again after their answer.
    pub repeated: u64,
}

impl<'a> Sender<'a> {
    /// With a key and players of its own.
    pub(super) fn new(stack: &'a Stack, world: &'a World, name: String, dice: Dice) -> Self {
        let create = [
            "keys", "create", &name, "--role", "admin", "--world", &world.id, "--json",
        ];
        Self {
            token: stack.run(&create).json()["token"].as_str().unwrap().into(),
            client: reqwest::Client::builder().no_proxy().build().unwrap(),
            reversible: Vec::new(),
            sent: Sent {
                world: world.id.clone(),
                ..Sent::default()
            },
            stack,
            world,
            name,
            dice,
        }
    }

    /// Counts its answered requests in `answered`.
    pub(super) fn play(mut self, answered: &AtomicU64, stop: &AtomicBool) -> Sent {
        let mut batch = self.opening();
        let mut earlier = Vec::new();
        loop {
            self.send_new(&batch);
            answered.fetch_add(1, Relaxed);
            match self.dice.below(12) {
                0 => earlier.push(batch),
                1 if !earlier.is_empty() => {
                    let again = &earlier[self.dice.below(earlier.len())];
                    let statuses = self.send(again);
                    assert!(
                        statuses.iter().all(|status| status == "duplicate"),
                        "{statuses:?}"
                    );
                    self.sent.repeated += again.len() as u64;
                }
                _ => {}
            }
            if stop.load(Relaxed) {
                return self.sent;
            }
            sleep(self.dice.millis(0..200));
            let count = 1 + self.dice.below(MAX_BATCH);
            batch = (0..count).map(|_| self.at_random()).collect();
        }
    }

    fn send_new(&mut self, batch: &[String]) {
        let retries = self.sent.retries;
        let statuses = self.send(batch);
        let duplicates = statuses
            .iter()
            .filter(|status| *status == "duplicate")
            .count();
        assert!(
            duplicates == 0 || self.sent.retries > retries,
            "{statuses:?}"
        );
        self.sent.stored_unanswered += duplicates as u64;
    }

    /// The status of each event, none of which may be rejected.
    fn send(&mut self, batch: &[String]) -> Vec<String> {
        let deadline = Instant::now() + PATIENCE;
        loop {
            // An impatient try is still in the gateway's hands when the next one comes.
            let timeout = match self.dice.below(4) {
                0 => self.dice.millis(5..300),
                _ => Duration::from_secs(10),
            };
            let url = format!("{}/v1/events", self.stack.settings["TOLLGATE_URL"]);
            let request = self.client.post(url).bearer_auth(&self.token);
            let answer = self.stack.runtime.block_on(async {
                let response = request.timeout(timeout).body(batch.concat()).send().await?;
                Ok::<_, reqwest::Error>((response.status().as_u16(), response.text().await?))
            });
            match &answer {
                Ok((200, body)) => {
                    let body: Value = serde_json::from_str(body).unwrap();
                    let results = body["results"].as_array().unwrap();
                    assert_eq!(results.len(), batch.len());
                    let status = |result: &Value| {
                        assert_ne!(result["status"], "rejected", "{result}");
                        result["status"].as_str().unwrap().into()
                    };
                    return results.iter().map(status).collect();
                }
                Ok((429 | 503, _)) | Err(_) => self.sent.retries += 1,
                Ok(refusal) => panic!("{refusal:?}"),
            }
            assert!(
                Instant::now() < deadline,
                "{} gave up: {answer:?}",
                self.name
            );
            sleep(Duration::from_millis(100));
        }
    }

    fn opening(&mut self) -> Vec<String> {
        let mut batch = Vec::new();
        for player in 0..PLAYERS {
            let player = format!("{}-p{player}", self.name);
            batch.push(self.join(&player));
            batch.push(self.grant(&player, 6000));
            let choice = json!({ "profession": "miner" });
            batch.push(self.event(Some(&player), "profession.selected", choice));
        }
        batch
    }

    fn at_random(&mut self) -> String {
        let [player, other] =
            [(); 2].map(|()| format!("{}-p{}", self.name, self.dice.below(PLAYERS)));
        let amount = 1 + self.dice.below(900);
        self.world
            .seconds
            .fetch_add(self.dice.below(3) as i64, Relaxed);
        let (type_name, data) = match self.dice.below(200) {
            0 => {
                let hours = 1 + self.dice.below(30) as i64;
                self.world.seconds.fetch_add(hours * 3600, Relaxed);
                return self.event(None, "clock.advanced", json!({}));
            }
            1 => {
                self.sent.names.insert(player.clone(), None);
                return self.event(None, "player.erased", json!({ "player": player }));
            }
            2..4 if !self.reversible.is_empty() => {
                let grant = self
                    .reversible
                    .swap_remove(self.dice.below(self.reversible.len()));
                self.sent.reversed.push(grant.clone());
                let order = json!({ "event": grant, "reason": "chargeback" });
                return self.event(None, "reversal.ordered", order);
            }
            4..8 => return self.join(&player),
            8..12 => return self.join(&format!("{}-new{}", self.name, self.sent.events.len())),
            12..24 => return self.grant(&player, amount),
            24..30 => ("shop.ordered", json!({ "item": "booster", "level": 1 })),
            30..36 => (
                "coins.transferred",
                json!({ "to": other, "amount": amount }),
            ),
            36..40 => ("coins.spent", json!({ "amount": amount, "reason": "hats" })),
            40..46 => ("bed.entered", json!({})),
            46..48 => ("town.joined", json!({ "town": "oak" })),
            roll => {
                let action = ["mine.stone", "mine.iron_ore", "mine.gold_ore"][roll % 3];
                let pos = json!({ "x": self.sent.events.len(), "y": 40, "z": amount });
                ("action.performed", json!({ "action": action, "pos": pos }))
            }
        };
        self.event(Some(&player), type_name, data)
    }

    fn join(&mut self, player: &str) -> String {
        let name = format!("Name {}", self.next_id());
        self.sent.names.insert(player.into(), Some(name.clone()));
        self.event(Some(player), "player.joined", json!({ "name": name }))
    }

    fn grant(&mut self, player: &str, amount: usize) -> String {
        self.sent.grants.insert(self.next_id(), amount);
        self.reversible.push(self.next_id());
        let grant = json!({ "amount": amount, "reason": "store" });
        self.event(Some(player), "coins.granted", grant)
    }

    fn next_id(&self) -> String {
        format!("{}-{}", self.name, self.sent.events.len())
    }

    fn event(&mut self, player: Option<&str>, type_name: &'static str, data: Value) -> String {
        let id = self.next_id();
        let at = START
            .parse::<Timestamp>()
            .unwrap()
            .plus_s(self.world.seconds.load(Relaxed));
        let mut event =
            json!({ "id": id, "world": self.world.id, "type": type_name, "at": at, "data": data });
        if let Some(player) = player {
            event["player"] = json!(player);
        }
        self.sent.events.push((id, type_name));
        format!("{event}\n")
    }
}
