//! What every client promises, against a real stack and through a faulty relay.

mod feed;
mod goods;
mod proxies;
mod sending;
mod spool;

use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{
    drivers::{Driver, Language, Setup},
    relay::Relay,
};
use crate::harness::Stack;

/// Each needs escaping in a path and in JSON.
const WORLD: &str = "isle/2 ü";
const PLAYER: &str = "a\"b\\ +/?#%é😀";

#[test]
fn rust() {
    conforms("rust");
}

#[test]
fn python() {
    conforms("python");
}

#[test]
fn java() {
    conforms("java");
}

#[test]
fn csharp() {
    conforms("csharp");
}

#[test]
fn godot() {
    conforms("godot");
}

#[test]
fn luanti() {
    conforms("luanti");
}

fn conforms(name: &'static str) {
    let language = Language::build(name);
    let (stack, https) = Stack::up_with_tls();
    // A `manual` clock strikes nothing, and this one is near enough to the time that the clients stamp.
    let now = tollgate_host::real_time();
    stack.publish(
        &json!({ "id": "c", "world": WORLD, "type": "world.created", "at": now }).to_string(),
    );
    let trial = Trial { stack, language };

    trial.waits_for_outcomes_and_reads_state();
    trial.loses_and_repeats_nothing_in_an_outage();
    trial.retries_the_same_bytes_when_it_is_told_to();
    trial.refuses_more_than_its_buffer();
    trial.holds_events_until_its_key_is_taken();
    trial.sends_after_a_restart_what_had_no_answer();
    trial.sends_what_is_whole_of_a_damaged_spool();
    trial.follows_the_feed_through_cuts();
    trial.sends_less_where_a_proxy_takes_less();
    // A Luanti world belongs to one server, and its engine chooses whom HTTPS trusts.
    if name != "luanti" {
        trial.shares_a_folder_with_another_process();
        trial.trusts_a_private_authority(https);
    }
    // The Luanti mod has commands for goods, with tests of their own.
    if name != "luanti" {
        trial.trades_goods_and_reads_the_market();
    }
}

struct Trial {
    stack: Stack,
    language: Language,
}

/// A game's folder, and its way to the gateway.
struct Game<'a> {
    language: &'a Language,
    home: TempDir,
    relay: Relay,
    setup: Setup,
}

impl Trial {
    fn game(&self) -> Game<'_> {
        let relay = Relay::to(&self.stack.settings["TOLLGATE_URL"]);
        let setup = Setup {
            url: relay.url.clone(),
            token: self.stack.settings["TOLLGATE_TOKEN"].clone(),
            world: WORLD.into(),
            buffer_bytes: 4 << 20,
            timeout_ms: 120_000,
            ca_file: None,
        };
        Game {
            language: &self.language,
            home: tempfile::tempdir().unwrap(),
            relay,
            setup,
        }
    }

    /// The ids of what the ledger has granted to a player, in order.
    fn granted(&self, player: &str) -> Vec<String> {
        let now = tollgate_host::real_time();
        let last = json!({ "id": now.micros(), "world": WORLD, "type": "player.active", "at": now, "player": "last" });
        self.stack.publish(&last.to_string());
        self.stack.sql(&format!(
            "SELECT cause FROM ledger WHERE owner = '{player}' ORDER BY position"
        ))
    }
}

impl Game<'_> {
    fn start(&self) -> Driver {
        self.start_with(|_| {})
    }

    fn start_with(&self, change: impl FnOnce(&mut Setup)) -> Driver {
        let mut setup = self.setup.clone();
        change(&mut setup);
        self.language.start(&setup, self.home())
    }

    fn home(&self) -> &Path {
        self.home.path()
    }
}

fn request(player: &str, type_name: &str, data: Value) -> Value {
    json!({ "player": player, "type": type_name, "data": data, "count": 1 })
}

fn grant_to(player: &str) -> Value {
    let data = json!({ "amount": "1.5", "reason": "quest" });
    request(player, "coins.granted", data)
}

/// The ids of those that the client took.
fn grant(client: &mut Driver, player: &str, count: usize) -> Vec<String> {
    let mut order = grant_to(player);
    order["count"] = count.into();
    serde_json::from_value(client.order("send", order)).unwrap()
}

fn each(values: &Value, pointer: &str) -> Vec<String> {
    let values = values.as_array().unwrap_or_else(|| panic!("{values}"));
    let text = |value: &Value| value.pointer(pointer).unwrap().as_str().unwrap().into();
    values.iter().map(text).collect()
}

fn assert_unavailable(answer: &Value, saying: &str) {
    let message = answer["unavailable"].as_str();
    assert!(
        message.is_some_and(|message| message.contains(saying)),
        "{answer}"
    );
}
