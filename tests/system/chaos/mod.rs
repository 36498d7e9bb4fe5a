//! Random kills and freezes of every process, under load. Each event must end up stored and paid exactly once.
//!
//! `TOLLGATE_FAULTS` says how many faults there are. `TOLLGATE_SEED` chooses them, and the senders' events.

mod checks;
mod dice;
mod faults;
mod sender;

use std::{
    collections::BTreeMap,
    sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    thread,
    time::{Duration, Instant},
};

use serde_json::json;
use tollgate_client::Gateway;

use self::{
    dice::Dice,
    faults::Fault,
    sender::{START, Sender, Sent, World},
};
use crate::harness::{PATIENCE, Session, Stack, tollgate, until};

const WORLDS: usize = 3;
const SENDERS_FOR_A_WORLD: usize = 2;

/// Stops the senders however the run ends.
struct Stop<'a>(&'a AtomicBool);

#[test]
fn every_event_is_stored_and_paid_once_through_random_kills_and_freezes() {
    let count = setting("TOLLGATE_FAULTS", 18) as usize;
    let seed = setting("TOLLGATE_SEED", 1);
    let mut dice = Dice(seed);
    let started = Instant::now();
    let mut stack = Stack::down();
    let mut up = tollgate(&[]);
    up.args(stack.up_arguments()).args(["--partitions", "2"]);
    // So few that repeats and reversals need the index of ids.
    stack.start_as(up.env("TOLLGATE_RECENT_IDS", "16000"));
    let stack = &stack;
    let worlds = Vec::from_iter((0..WORLDS).map(|number| create_world(stack, number)));
    let mut senders = Vec::new();
    for world in &worlds {
        for number in 0..SENDERS_FOR_A_WORLD {
            let name = format!("{}s{number}", world.id);
            senders.push(Sender::new(stack, world, name, dice.fork()));
        }
    }

    let answered = Vec::from_iter(senders.iter().map(|_| AtomicU64::new(0)));
    let stop = AtomicBool::new(false);
    let mut rounds = Vec::new();
    let sent: Vec<_> = thread::scope(|scope| {
        let stopping = Stop(&stop);
        let stop = &stop;
        let playing = senders.into_iter().zip(&answered);
        let playing = Vec::from_iter(
            playing.map(|(sender, answered)| scope.spawn(move || sender.play(answered, stop))),
        );
        let until_progress = || {
            // The request that is under way may have been stored before the faults, so it takes the next.
            let before = Vec::from_iter(answered.iter().map(|count| count.load(Relaxed)));
            until("every sender has had new events accepted", || {
                assert!(
                    !playing.iter().any(|sender| sender.is_finished()),
                    "a sender failed"
                );
                answered
                    .iter()
                    .zip(&before)
                    .all(|(now, before)| now.load(Relaxed) >= before + 2)
            });
            until_in_sql(stack);
        };
        until_progress();
        let mut left = count;
        for round in faults::rounds(&mut dice, count) {
            let struck_at = Instant::now();
            thread::scope(|scope| {
                for fault in &round {
                    scope.spawn(|| fault.strike(stack));
                }
            });
            until_progress();
            left -= round.len();
            let struck = Vec::from_iter(round.iter().map(Fault::to_string)).join(", ");
            eprintln!("{left} left; {:.1?} for {struck}", struck_at.elapsed());
            rounds.push((round, struck_at.elapsed()));
        }
        drop(stopping);
        playing
            .into_iter()
            .map(|sender| sender.join().unwrap())
            .collect()
    });

    until_in_sql(stack);
    let session = Session::of(stack);
    for senders in sent.chunks(SENDERS_FOR_A_WORLD) {
        checks::assert_world_is_whole(&session, senders);
    }
    stack.assert_ledger_adds_up();
    let audit = stack.run(&["audit", "--json"]).json();
    assert_eq!(
        json!([audit["mismatches"], audit["sql_checked"]]),
        json!([0, true])
    );
    println!("seed {seed}: {:.0?} in all", started.elapsed());
    print_faults(&rounds);
    print_events(&sent);
    println!(
        "audit: {} payouts among {} derived events, no mismatch",
        audit["payouts"], audit["events"]
    );
}

impl Drop for Stop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

fn setting(name: &str, default: u64) -> u64 {
    let parse = |text: String| {
        text.parse()
            .unwrap_or_else(|_| panic!("{name} must be a whole number"))
    };
    std::env::var(name).map_or(default, parse)
}

fn create_world(stack: &Stack, number: usize) -> World {
    let id = format!("w{number}");
    let event = |type_name, data| json!({ "id": type_name, "world": id, "type": type_name, "at": START, "data": data });
    let rules = json!({ "payout": { "tax": { "rate": "0.05" } } });
    let events = json!([
        event("world.created", json!({ "rules": rules })),
        event("town.founded", json!({ "town": "oak" })),
    ]);
    assert_eq!(stack.publish(&events.to_string())["accepted"], 2);
    World {
        id,
        seconds: 0.into(),
    }
}

/// Every service has answered all that is stored now, and SQL shows it.
fn until_in_sql(stack: &Stack) {
    let gateway = Gateway::new(
        &stack.settings["TOLLGATE_URL"],
        &stack.settings["TOLLGATE_TOKEN"],
    );
    let gateway = gateway.unwrap().with_patience(PATIENCE);
    until("the results are in SQL", || {
        let waited = stack.runtime.block_on(gateway.wait_for_all());
        waited.inspect_err(|cause| eprintln!("{cause}")).is_ok()
    });
}

fn print_faults(rounds: &[(Vec<Fault>, Duration)]) {
    let faults = || rounds.iter().flat_map(|(round, _)| round);
    let mut times = Vec::from_iter(rounds.iter().map(|(_, time)| *time));
    times.sort();
    println!(
        "{} faults in {} rounds; from a round's start until new events were in SQL: median {:.1?}, most {:.1?}",
        faults().count(),
        rounds.len(),
        times.get(times.len() / 2).copied().unwrap_or_default(),
        times.last().copied().unwrap_or_default(),
    );
    for target in faults::TARGETS {
        let own = faults().filter(|fault| fault.target == target);
        let (freezes, kills): (Vec<_>, Vec<_>) = own.partition(|fault| fault.freeze.is_some());
        println!(
            "  {target}: {} kills, {} freezes",
            kills.len(),
            freezes.len()
        );
    }
}

fn print_events(sent: &[Sent]) {
    let mut by_type = BTreeMap::<_, u64>::new();
    for (_, type_name) in sent.iter().flat_map(|sender| &sender.events) {
        *by_type.entry(type_name).or_default() += 1;
    }
    let total = |figure: fn(&Sent) -> u64| sent.iter().map(figure).sum::<u64>();
    println!(
        "{} events accepted, each stored once: {by_type:?}",
        by_type.values().sum::<u64>()
    );
    println!(
        "{} retries of requests, which found {} events stored already; {} more events sent again, all duplicates",
        total(|sent| sent.retries),
        total(|sent| sent.stored_unanswered),
        total(|sent| sent.repeated),
    );
}
