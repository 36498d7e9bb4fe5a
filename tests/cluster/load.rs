//! A steady flow of events into two worlds, through `tollgate publish`, for as long as a test needs it.

use std::{
    io::Write,
    process::{Child, ChildStdin},
    sync::mpsc::{self, Receiver, RecvTimeoutError, Sender},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use serde_json::{Value, json};

use crate::docker::{Container, PATIENCE, printed};

/// Each is placed in a partition of its own.
pub(crate) const WORLDS: [&str; 2] = ["east", "west"];
pub(crate) const PLAYERS: u64 = 20;
/// A Monday morning, in Unix seconds.
const START_S: u64 = 1_767_607_200;
const ROUNDS_AT_ONCE: u64 = 10;
const PAUSE: Duration = Duration::from_millis(250);

pub(crate) struct Load {
    publish: Child,
    /// Dropping it ends the flow, so a test that fails ends it too.
    going: Sender<()>,
    feeder: JoinHandle<String>,
}

impl Load {
    pub(crate) fn start(terminal: &Container) -> Self {
        let patience = PATIENCE.as_secs().to_string();
        let mut publish = terminal.spawn(&[
            "tollgate",
            "publish",
            "-",
            "--wait",
            "--json",
            "--retry-for",
            &patience,
        ]);
        let stdin = publish.stdin.take().unwrap();
        let (going, ended) = mpsc::channel();
        Self {
            publish,
            going,
            feeder: thread::spawn(move || feed(stdin, &ended)),
        }
    }

    /// Every event that was sent, once all have been taken and their results show in SQL.
    pub(crate) fn finish(self) -> String {
        drop(self.going);
        let counts = printed(self.publish.wait_with_output().unwrap())
            .unwrap_or_else(|said| panic!("{said}"));
        let counts: Value = serde_json::from_str(&counts).unwrap();
        let sent = self.feeder.join().unwrap();
        // An event whose answer was lost is a duplicate when it is sent again.
        let taken = counts["accepted"].as_u64().unwrap() + counts["duplicate"].as_u64().unwrap();
        assert_eq!(taken, sent.lines().count() as u64, "{counts}");
        eprintln!("published {counts}");
        sent
    }
}

fn feed(mut stdin: ChildStdin, ended: &Receiver<()>) -> String {
    let mut sent = String::new();
    let started = Instant::now();
    for first in (0..).step_by(ROUNDS_AT_ONCE as usize) {
        let rounds = first..first + ROUNDS_AT_ONCE;
        let piece: String = rounds
            .flat_map(|round| WORLDS.map(|world| line(world, round)))
            .collect();
        sent.push_str(&piece);
        // The flow thins as a test goes on, so that a slow machine is not made ever slower by a backlog.
        let pause = PAUSE + started.elapsed() / 200;
        if stdin.write_all(piece.as_bytes()).is_err()
            || ended.recv_timeout(pause) != Err(RecvTimeoutError::Timeout)
        {
            break;
        }
    }
    sent
}

/// Players work, trade and are granted coins, so that almost any lost or repeated event changes a balance.
fn line(world: &str, round: u64) -> String {
    let player = format!("p{}", round % PLAYERS);
    let other = format!("p{}", (round + 7) % PLAYERS);
    let by_player =
        |type_name: &str, data: Value| json!({ "type": type_name, "player": player, "data": data });
    let mut event = match round {
        0 => json!({ "type": "world.created", "data": { "seed": 7 } }),
        1 => json!({ "type": "town.founded", "data": { "town": "oak" } }),
        _ if round < 2 + PLAYERS => {
            by_player("profession.selected", json!({ "profession": "miner" }))
        }
        _ if round < 2 + 2 * PLAYERS => by_player("town.joined", json!({ "town": "oak" })),
        _ if round.is_multiple_of(101) => json!({ "type": "clock.advanced" }),
        _ if round.is_multiple_of(3) => by_player(
            "coins.granted",
            json!({ "amount": round, "reason": "quest" }),
        ),
        _ if round.is_multiple_of(7) => {
            by_player("coins.transferred", json!({ "to": other, "amount": round }))
        }
        _ => by_player(
            "action.performed",
            json!({ "action": "mine.iron_ore", "pos": { "x": round * 16, "z": 0 } }),
        ),
    };
    // A minute a round, so that days pass and nights are run.
    event["id"] = json!(format!("e{round}"));
    event["world"] = json!(world);
    event["at"] = json!(START_S + round * 60);
    format!("{event}\n")
}
