//! What every client promises, against a real stack.

use std::time::Duration;

use serde_json::{Value, json};
use tollgate_events::Timestamp;

use super::{
    drivers::{Driver, Language, Setup},
    relay::{Mishap, Relay},
};
use crate::harness::{Stack, json_lines, until};

/// Each needs escaping in a path and in JSON.
const WORLD: &str = "isle/2 ü";
const PLAYER: &str = "a\"b\\ +/?#%é😀";

#[test]
fn the_rust_client_keeps_its_promises() {
    keeps_its_promises(Language::Rust);
}

#[test]
fn the_python_client_keeps_its_promises() {
    keeps_its_promises(Language::Python);
}

#[test]
fn the_java_client_keeps_its_promises() {
    keeps_its_promises(Language::java());
}

fn keeps_its_promises(language: Language) {
    let stack = Stack::up();
    // A `manual` clock strikes nothing, and this one is near enough to the time that the clients stamp.
    let creation = json!({ "id": "c", "world": WORLD, "type": "world.created", "at": tollgate_host::real_time() });
    stack.publish(&creation.to_string());
    let [url, token] = ["TOLLGATE_URL", "TOLLGATE_TOKEN"].map(|name| stack.settings[name].clone());
    let setup = Setup {
        url,
        token,
        world: WORLD.into(),
        buffer_bytes: 1 << 20,
        timeout_ms: 120_000,
        ca_file: None,
    };
    let trial = Trial {
        stack,
        language,
        setup,
    };

    trial.waits_for_outcomes_and_reads_state();
    trial.loses_and_repeats_nothing_in_an_outage();
    trial.retries_the_same_bytes_when_it_is_told_to();
    trial.refuses_more_than_its_buffer_and_hands_back_the_rest();
    trial.reports_a_refused_request();
}

struct Trial {
    stack: Stack,
    language: Language,
    setup: Setup,
}

fn request(player: &str, type_name: &str, data: Value) -> Value {
    json!({ "player": player, "type": type_name, "data": data })
}

fn grant(client: &mut Driver, player: &str) -> String {
    let order = request(
        player,
        "coins.granted",
        json!({ "amount": "1.5", "reason": "quest" }),
    );
    client.order("send", order).as_str().unwrap().into()
}

fn each(values: &Value, key: &str) -> Vec<String> {
    values
        .as_array()
        .unwrap()
        .iter()
        .map(|value| value[key].as_str().unwrap().into())
        .collect()
}

impl Trial {
    fn client(&self, change: impl FnOnce(&mut Setup)) -> Driver {
        let mut setup = self.setup.clone();
        change(&mut setup);
        self.language.start(&setup)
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

    fn waits_for_outcomes_and_reads_state(&self) {
        let mut client = self.client(|_| {});
        assert_eq!(
            client.order("player", json!({ "player": PLAYER })),
            Value::Null
        );
        let name = "Zoë\n\t\"😀\"";
        client.order(
            "send",
            request(PLAYER, "player.joined", json!({ "name": name })),
        );
        client.order(
            "send",
            request(
                PLAYER,
                "profession.selected",
                json!({ "profession": "miner" }),
            ),
        );

        let swing = client.order(
            "publish",
            json!({ "player": PLAYER, "action": "mine.iron_ore" }),
        );
        assert_eq!(
            [&swing["status"], &swing["outcome"]],
            ["accepted", "applied"],
            "{swing}"
        );
        assert!(
            swing["events"]
                .as_array()
                .unwrap()
                .contains(&json!("payout.issued"))
                && swing["paid"] != "0"
        );
        let again = client.order("publish", json!({ "again": swing["id"] }));
        assert_eq!(
            [&again["status"], &again["paid"]],
            [&json!("duplicate"), &swing["paid"]]
        );
        assert_eq!(
            client.order("player", json!({ "player": PLAYER })),
            json!([swing["paid"], "apprentice", name])
        );

        let skipped = client.order("publish", json!({ "player": PLAYER, "action": "juggle" }));
        assert_eq!([&skipped["outcome"], &skipped["paid"]], ["skipped", "0"]);
        let spend = request(
            PLAYER,
            "coins.spent",
            json!({ "amount": 9999, "reason": "shop" }),
        );
        assert_eq!(client.order("publish", spend)["outcome"], "refused");
        assert_eq!(client.just("close"), json!([]));
    }

    fn loses_and_repeats_nothing_in_an_outage(&self) {
        let mut client = self.client(|_| {});
        let mut grants = |count| {
            (0..count)
                .map(|_| grant(&mut client, "outage"))
                .collect::<Vec<_>>()
        };
        // More than a batch piles up while the gateway is away.
        let sent = [
            grants(100),
            self.stack.without("gateway", || grants(1100)),
            grants(100),
        ]
        .concat();
        assert_eq!(client.just("close"), json!([]));
        assert_eq!(self.granted("outage"), sent);
    }

    fn retries_the_same_bytes_when_it_is_told_to(&self) {
        let relay = Relay::to(&self.setup.url);
        let mut client = self.client(|setup| setup.url = relay.url.clone());
        let traffic = || relay.traffic.lock().unwrap();
        traffic().mishaps.extend([
            Mishap::LoseAnswer,
            Mishap::Answer("429 Too Many Requests\r\nRetry-After: 1", "{}"),
            Mishap::Answer("503 Service Unavailable\r\nRetry-After: 1", "{}"),
            Mishap::Answer("502 Bad Gateway", "<html>"),
        ]);
        let mut sent = vec![grant(&mut client, "retry")];
        until("the first event is on its way", || {
            !traffic().bodies.is_empty()
        });
        sent.extend((0..20).map(|_| grant(&mut client, "retry")));
        assert_eq!(client.just("flush"), true);
        let (times, bodies): (Vec<_>, Vec<_>) =
            std::mem::take(&mut traffic().bodies).into_iter().unzip();
        assert!(
            bodies[..5].iter().all(|body| *body == bodies[0]),
            "{bodies:?}"
        );
        assert!(
            times[1..4]
                .windows(2)
                .all(|pair| pair[1] - pair[0] >= Duration::from_secs(1))
        );
        assert!(bodies.len() < sent.len(), "what waited goes together");
        let events = json_lines(
            &bodies[4..]
                .iter()
                .map(|body| body.trim())
                .collect::<Vec<_>>()
                .join("\n"),
        );
        assert_eq!(events[0]["server"], "eu-1");
        let stamps = each(&events.into(), "at")
            .into_iter()
            .map(|at| at.parse::<Timestamp>().unwrap());
        assert!(stamps.is_sorted_by(|earlier, later| earlier < later));

        let reused = r#"{"results":[{"id":"x","status":"rejected","reason":"id_reused","message":"taken"}]}"#;
        traffic()
            .mishaps
            .push_back(Mishap::Answer("422 Unprocessable Content", reused));
        let id = grant(&mut client, "retry");
        let failures = client.just("close");
        let [(_, only_try)] = &std::mem::take(&mut traffic().bodies)[..] else {
            panic!("it was sent again")
        };
        assert_eq!(
            failures,
            json!([{ "id": id, "reason": "id_reused", "message": "taken", "json": only_try.trim() }])
        );
        assert_eq!(self.granted("retry"), sent);
    }

    fn refuses_more_than_its_buffer_and_hands_back_the_rest(&self) {
        const BYTES: usize = 4000;
        let mut client =
            self.client(|setup| (setup.buffer_bytes, setup.timeout_ms) = (BYTES as u32, 200));
        let fill = |client: &mut Driver| -> Vec<_> {
            (0..100)
                .map(|_| grant(client, "full"))
                .take_while(|id| id != "full")
                .collect()
        };
        let first = self.stack.without("gateway", || {
            let taken = fill(&mut client);
            assert_eq!(client.just("flush"), false);
            assert_eq!(
                client.order("player", json!({ "player": "full" })),
                "unavailable"
            );
            taken
        });
        until("the buffer is empty", || client.just("flush") == true);

        let (second, failures) = self.stack.without("gateway", || {
            let unknown = request("idle", "player.active", json!({}));
            assert_eq!(client.order("publish", unknown), "unavailable");
            (fill(&mut client), client.just("close"))
        });
        assert_eq!(each(&failures, "id")[1..], second);
        assert!(
            each(&failures, "reason")
                .iter()
                .all(|reason| reason == "unsent")
        );
        let unsent = each(&failures, "json");
        assert!(
            (BYTES - 300..=BYTES).contains(&unsent.concat().len()),
            "{}",
            unsent.concat().len()
        );
        assert_eq!(
            self.stack.publish(&unsent.join("\n"))["accepted"],
            unsent.len()
        );
        assert_eq!(self.granted("full"), [first, second].concat());
    }

    fn reports_a_refused_request(&self) {
        let wrong_token = self.client(|setup| setup.token = "wrong".into());
        let wrong_world = self.client(|setup| setup.world = "nowhere".into());
        for (mut client, reason) in [
            (wrong_token, "unauthorized"),
            (wrong_world, "unknown_world"),
        ] {
            let id = grant(&mut client, "refused");
            let reply = client.order("publish", request("refused", "player.active", json!({})));
            assert_eq!([&reply["status"], &reply["reason"]], ["rejected", reason]);
            let failures = client.just("failures");
            assert_eq!(each(&failures, "id"), [&id, reply["id"].as_str().unwrap()]);
            assert_eq!(each(&failures, "reason"), [reason; 2]);
        }
    }
}
