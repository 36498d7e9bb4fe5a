//! Failovers that close no connection.

use std::{
    io::{Read, Write},
    net::{Shutdown, TcpListener, TcpStream},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
};

use super::{Projector, Server, pooler::Pooler, publish};
use crate::harness::{Stack, history::History, until, until_some};

/// A proxy that can stop forwarding for the connections that it has, and keeps their sockets open.
struct Relay {
    port: u16,
    generation: Arc<AtomicUsize>,
}

impl Relay {
    fn to(port: u16) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let relay = Self {
            port: listener.local_addr().unwrap().port(),
            generation: Arc::default(),
        };
        let generation = relay.generation.clone();
        thread::spawn(move || {
            let mut kept = Vec::new();
            for client in listener.incoming().flatten() {
                let Ok(server) = TcpStream::connect(("127.0.0.1", port)) else {
                    return;
                };
                let born = generation.load(Ordering::SeqCst);
                for (from, to) in [(&client, &server), (&server, &client)] {
                    let from = from.try_clone().unwrap();
                    let to = to.try_clone().unwrap();
                    let generation = generation.clone();
                    thread::spawn(move || {
                        forward(from, to, || generation.load(Ordering::SeqCst) == born)
                    });
                }
                kept.push((client, server));
            }
        });
        relay
    }

    fn fall_silent(&self) {
        self.generation.fetch_add(1, Ordering::SeqCst);
    }
}

fn forward(mut from: TcpStream, mut to: TcpStream, is_alive: impl Fn() -> bool) {
    to.set_nodelay(true).unwrap();
    let mut buffer = [0; 16 * 1024];
    loop {
        let length = from.read(&mut buffer).unwrap_or(0);
        if !is_alive() {
            return;
        }
        if length == 0 || to.write_all(&buffer[..length]).is_err() {
            let _ = to.shutdown(Shutdown::Both);
            return;
        }
    }
}

#[test]
fn a_silent_connection_is_reported_and_given_up_and_a_statement_that_takes_as_long_is_not() {
    let stack = Stack::up();
    let server = Server::of(&stack);
    server.psql("tollgate", "CREATE DATABASE other");
    let relay = Relay::to(server.port);
    let projector = Projector::start(&stack, &server.url_at(relay.port, "other"));
    let mut history = History::busy(100);
    publish(&stack, &history);
    server.until_caught_up("other");

    // Both projectors are held in the middle of a batch, with their cursors locked.
    let own_lock = stack.lock("payouts");
    let other_lock = stack.runtime.block_on(async {
        let url = server.url_at(server.port, "other");
        let (client, connection) = tokio_postgres::connect(&url, tokio_postgres::NoTls)
            .await
            .unwrap();
        tokio::spawn(connection);
        client
            .batch_execute("BEGIN; LOCK tollgate_store.payouts")
            .await
            .unwrap();
        client
    });
    history.go_on_to(200);
    assert_eq!(stack.post(&history.text()).0, 200);
    let waiting = |database: &str| {
        stack.sql(&format!(
            "SELECT pid, query_start FROM pg_stat_activity
             WHERE (datname, wait_event) = ('{database}', 'relation') AND application_name LIKE '% projector #%'"
        ))
    };
    let patient = until_some("the stack's projector waits", || waiting("tollgate").pop());
    until("the other waits", || !waiting("other").is_empty());
    let sessions = stack.sql("SELECT pid FROM pg_stat_activity WHERE datname = 'other' AND backend_xid IS NOT NULL AND application_name <> ''");
    let written = || server.psql("other", "SELECT sum(inputs) FROM tollgate_store.latest");
    let before = written();
    relay.fall_silent();
    drop(other_lock);

    projector.until_readiness_says("silent");
    until("it writes again", || written() != before);
    projector.until_readiness_says("status 200");
    assert_eq!(
        stack
            .sql(&format!(
                "SELECT FROM pg_stat_activity WHERE pid = {}",
                sessions[0]
            ))
            .len(),
        0
    );
    assert_eq!(waiting("tollgate"), [patient]);
    drop(own_lock);
    publish(&stack, &history);
    server.until_caught_up("other");
}

#[test]
fn an_idle_projector_notices_a_standby_and_makes_good_the_commits_that_it_lost() {
    let stack = Stack::up();
    let server = Server::of(&stack);
    server.psql("tollgate", "CREATE DATABASE first");
    let mut history = History::busy(100);
    publish(&stack, &history);
    let direct = server.url_at(server.port, "first");
    let nats = &stack.settings["TOLLGATE_NATS_URL"];
    stack
        .run(&["rebuild", "--nats-url", nats, "--database-url", &direct])
        .ok();
    server.psql("tollgate", "CREATE DATABASE behind TEMPLATE first");
    server.psql("tollgate", "CREATE DATABASE standby TEMPLATE first");
    server.psql(
        "tollgate",
        "ALTER DATABASE standby SET default_transaction_read_only = on",
    );

    let pooler = Pooler::start(&server, "first");
    let projector = Projector::start(&stack, &pooler.url);
    history.go_on_to(200);
    publish(&stack, &history);
    server.until_caught_up("first");
    pooler.switch_to(&server, "behind");
    server.until_caught_up("behind");

    pooler.switch_to(&server, "standby");
    projector.until_readiness_says("does not allow writes");
    pooler.switch_to(&server, "behind");
    projector.until_readiness_says("status 200");
    let report = stack
        .run(&["audit", "--json", "--database-url", &pooler.url])
        .json();
    assert_eq!(report["mismatches"], 0);
}
