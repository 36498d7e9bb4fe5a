//! Display names: their pages, rival writers, replicas that lag, and the released version's bucket.

use std::{
    collections::BTreeMap,
    fs,
    io::{self, BufRead, BufReader, Write},
    net::{TcpListener, TcpStream},
    thread,
};

use async_nats::{HeaderMap, jetstream::stream};
use futures_util::future::join_all;
use serde_json::{Value, json};
use tollgate_control::names::{Names, STREAM};
use tollgate_events::{Id, Map};
use tollgate_host::cache::{CacheStore, IDS, SNAPSHOTS};
use tollgate_log::{Broker, Unavailable, api::Which};

use crate::{
    faults::jetstream,
    harness::{Running, Stack, history::History, run, until},
};

const WORLD: Id = Id::literal("w");

async fn broker(stack: &Stack) -> Broker {
    let url = &stack.settings["TOLLGATE_NATS_URL"];
    Broker::connect(url).await.unwrap()
}

async fn open(stack: &Stack) -> Names {
    Names::open(&broker(stack).await).await.unwrap()
}

fn id(player: usize) -> Id {
    format!("p.{player}").parse().unwrap()
}

async fn set(names: &Names, changes: &BTreeMap<usize, Option<String>>) {
    let ids = Vec::from_iter(changes.keys().copied().map(id));
    let world = &WORLD;
    let entries = ids.iter().zip(changes.values());
    let entries = entries.map(|(id, name)| ((world, id), name.as_deref()));
    names.set(&Map::from_iter(entries)).await.unwrap();
}

async fn get(names: &Names, players: impl Iterator<Item = usize>) -> Vec<Option<String>> {
    let ids = Vec::from_iter(players.map(id));
    let world = &WORLD;
    let asked = Vec::from_iter(ids.iter().map(|id| (world, id)));
    names.get(&asked).await.unwrap()
}

fn named(players: impl Iterator<Item = usize>, name: &str) -> BTreeMap<usize, Option<String>> {
    let entry = |player| (player, Some(format!("{name} <{player}>")));
    players.map(entry).collect()
}

/// With no event in any log.
pub(crate) fn set_directly(stack: &Stack, player: &str, name: &str) {
    let world = &WORLD;
    let player: Id = player.parse().unwrap();
    let names = Map::from_iter([((world, &player), Some(name))]);
    stack
        .runtime
        .block_on(async { open(stack).await.set(&names).await.unwrap() });
}

/// How many messages of names have ever been written.
pub(crate) fn messages_written(stack: &Stack) -> u64 {
    let last_seq = async { broker(stack).await.last_seq(STREAM).await };
    stack.runtime.block_on(last_seq).unwrap().unwrap()
}

pub(crate) fn held_by_nats(stack: &Stack) -> String {
    stack.runtime.block_on(text_of(stack, STREAM))
}

async fn text_of(stack: &Stack, stream: &str) -> String {
    let broker = broker(stack).await;
    let mut text = String::new();
    let mut seq = 0;
    while let Some(stored) = broker.stored(stream, Which::From(seq + 1)).await.unwrap() {
        text += str::from_utf8(&stored.payload).unwrap();
        seq = stored.seq;
    }
    text
}

#[test]
fn names_take_few_messages_and_an_erasure_leaves_no_copy() {
    let stack = Stack::up();
    stack.runtime.block_on(async {
        let broker = broker(&stack).await;
        let written = async || broker.last_seq(STREAM).await.unwrap().unwrap();
        let writer = open(&stack).await;
        let reader = open(&stack).await;
        let mut held = named(0..20_000, "First");
        set(&writer, &held).await;
        let pages = written().await;
        assert!((8..20).contains(&pages), "{pages}");
        set(&open(&stack).await, &held).await;
        assert_eq!(written().await, pages, "a name was written twice");
        // The reader keeps these, and must still see them change.
        assert_eq!(
            get(&reader, 0..500).await[200].as_deref(),
            Some("First <200>")
        );

        // Each round renames some of every page, and leaves stale copies in most.
        for name in ["Second", "Third"] {
            let before = written().await;
            let renamed = named((0..20_000).step_by(20), name);
            set(&writer, &renamed).await;
            assert_eq!(written().await, before + 2);
            held.extend(renamed);
        }
        let erased = BTreeMap::from([200, 7000, 13_001, 19_980].map(|player| (player, None)));
        let text = text_of(&stack, STREAM).await;
        assert!(text.matches("<200>").count() + text.matches("<7000>").count() > 2);
        set(&open(&stack).await, &erased).await;
        let text = text_of(&stack, STREAM).await;
        for player in erased.keys() {
            assert!(!text.contains(&format!("<{player}>")), "{player}");
        }
        held.extend(erased);
        let back = named([7000].into_iter(), "First");
        set(&writer, &back).await;
        held.extend(back);

        held.insert(20_000, None);
        for names in [reader, writer, open(&stack).await] {
            let found = get(&names, held.keys().copied().rev()).await;
            assert!(found.iter().eq(held.values().rev()));
            let mut listed = Vec::new();
            let list = |_, name| {
                listed.push(name);
                Ok::<_, Unavailable>(())
            };
            names.for_each(list).await.unwrap();
            listed.sort();
            let mut expected = Vec::from_iter(held.values().flatten().cloned());
            expected.sort();
            assert!(listed == expected);
        }
    });
}

#[test]
fn writers_at_once_lose_no_name_and_read_their_own_writes() {
    let stack = Stack::up();
    stack.runtime.block_on(async {
        let write = async |writer: usize| {
            let names = open(&stack).await;
            let mut held = BTreeMap::new();
            for round in 0..20 {
                let own = (writer..3000).step_by(3).skip(round * 37 % 500);
                let mut changes = named(own.take(round * 20 + 1), &format!("Round {round}"));
                changes.extend(held.keys().nth(round * 5).map(|player| (*player, None)));
                set(&names, &changes).await;
                held.extend(changes);
                assert!(
                    get(&names, held.keys().copied())
                        .await
                        .iter()
                        .eq(held.values())
                );
            }
            held
        };
        let held = BTreeMap::from_iter(join_all((0..3).map(write)).await.into_iter().flatten());
        let found = get(&open(&stack).await, held.keys().copied()).await;
        assert!(found.iter().eq(held.values()));
        let text = text_of(&stack, STREAM).await;
        for (player, _) in held.iter().filter(|(_, name)| name.is_none()) {
            assert!(!text.contains(&format!("<{player}>")), "{player}");
        }
    });
}

/// The URL of a relay to NATS, through which a direct get of `TOLLGATE_X` is answered from the stream `LAGGING__X`.
fn through_a_lagging_replica(stack: &Stack) -> String {
    let (login, server) = stack.settings["TOLLGATE_NATS_URL"].split_once('@').unwrap();
    let server = server.to_owned();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("{login}@{}", listener.local_addr().unwrap());
    let relay = |client: TcpStream, mut server: TcpStream| -> io::Result<()> {
        const GET: &[u8] = b"PUB $JS.API.DIRECT.GET.";
        server.set_nodelay(true)?;
        client.set_nodelay(true)?;
        let mut answers = server.try_clone()?;
        let mut asker = client.try_clone()?;
        thread::spawn(move || io::copy(&mut answers, &mut asker));
        for line in BufReader::new(client).split(b'\n') {
            let mut line = line?;
            if line.starts_with(GET) {
                line[GET.len()..][..9].copy_from_slice(b"LAGGING__");
            }
            line.push(b'\n');
            server.write_all(&line)?;
        }
        Ok(())
    };
    thread::spawn(move || -> io::Result<()> {
        loop {
            let client = listener.accept()?.0;
            let server = TcpStream::connect(&server)?;
            thread::spawn(move || relay(client, server));
        }
    });
    url
}

/// All that it holds is an earlier value of one key among the snapshots.
async fn create_lagging_replica(stack: &Stack) {
    let jetstream = jetstream(stack).await;
    let logs = ["CONTROL", "0_INPUT", "0_PAYOUT", "0_PROGRESSION", "0_TOWN"];
    for name in logs.into_iter().chain(["NAMES", "IDS"]) {
        let config = stream::Config {
            name: format!("LAGGING__{name}"),
            allow_direct: true,
            ..Default::default()
        };
        jetstream.create_stream(config).await.unwrap();
    }
    let config = json!({
        "name": "LAGGING__SNAPSHOTS", "subjects": ["old"], "allow_direct": true,
        "subject_transform": { "src": "old", "dest": "tollgate.snapshot.9.test.key" },
    });
    let created = jetstream.request("STREAM.CREATE.LAGGING__SNAPSHOTS", &config);
    let _: Value = created.await.unwrap();
    let stored = jetstream.publish("old", "earlier".into()).await.unwrap();
    stored.await.unwrap();
}

#[test]
fn a_replica_that_lags_hides_no_name_and_no_cached_value() {
    let stack = Stack::up();
    stack.runtime.block_on(create_lagging_replica(&stack));
    let url = through_a_lagging_replica(&stack);
    let mut history = History::new(json!({}));
    for player in 0..150 {
        // Long, so that they fill several pages.
        let name = format!("{player:>1000}");
        history.add(
            &format!("p{player}"),
            "player.joined",
            json!({ "name": name }),
        );
    }
    stack.without("projector", || {
        assert_eq!(stack.post(&history.text()).0, 200);
        let mut projector = stack.command(&["serve", "projector"]);
        let _projector = Running(projector.env("TOLLGATE_NATS_URL", &url).spawn().unwrap());
        until("the players are in SQL", || {
            stack.sql("SELECT count(*) FROM players") == ["150"]
        });
        assert_eq!(
            stack.sql("SELECT count(*) FROM players WHERE player = 'p' || ltrim(name)"),
            ["150"]
        );
    });
    let mut backup = stack.command(&["backup", "--json"]);
    backup.arg(stack.folder.path().join("backup"));
    let saved = run(backup.env("TOLLGATE_NATS_URL", &url), "").json();
    assert_eq!(saved["names"], 150);

    stack.runtime.block_on(async {
        let broker = Broker::connect(&url).await.unwrap();
        for cache in [SNAPSHOTS, IDS] {
            let bucket = cache.open(&broker, 9, "test").await.unwrap();
            assert!(bucket.put("key", "later".into(), None).await.unwrap());
            assert_eq!(bucket.get("key").await.unwrap().unwrap().1, "later");
        }
    });
}

#[test]
fn names_that_the_release_stored_are_read_and_then_moved_where_an_erasure_reaches_them() {
    const BUCKET: &str = "KV_TOLLGATE_NAMES";
    let stack = Stack::up();
    let mut history = History::new(json!({}));
    for player in 0..300 {
        history.add(&id(player), "player.joined", json!({}));
    }
    stack.publish(&history.text());
    let mut held = named(0..300, "Old");
    held.extend(named(5..6, "Newer"));
    held.insert(6, None);
    stack.runtime.block_on(async {
        // As version 0.1 made it and wrote to it.
        let config = stream::Config {
            name: BUCKET.into(),
            subjects: vec!["$KV.TOLLGATE_NAMES.>".into()],
            max_messages_per_subject: 1,
            allow_rollup: true,
            ..Default::default()
        };
        broker(&stack).await.create_stream(config).await.unwrap();
        let jetstream = jetstream(&stack).await;
        let changes = held.clone().into_iter().skip(5).take(2);
        for (player, name) in named(0..300, "Old").into_iter().chain(changes) {
            let mut headers = HeaderMap::new();
            if name.is_none() {
                headers.insert("KV-Operation", "DEL");
            }
            let subject = format!("$KV.TOLLGATE_NAMES.w.p=2E{player}");
            let sent =
                jetstream.publish_with_headers(subject, headers, name.unwrap_or_default().into());
            sent.await.unwrap().await.unwrap();
        }
        assert!(
            get(&open(&stack).await, 0..300)
                .await
                .iter()
                .eq(held.values())
        );
    });
    let file = stack.folder.path().join("backup");
    let back_up = || run(stack.command(&["backup", "--json"]).arg(&file), "").json();
    assert_eq!(back_up()["names"], 299);
    assert_eq!(messages_written(&stack), 0, "only the gateway moves them");

    stack.crash("gateway");
    until("the gateway is back", || stack.run(&["status"]).code == 0);
    assert_eq!(stack.runtime.block_on(text_of(&stack, BUCKET)), "");
    assert_eq!(stack.get("/v1/worlds/w/players/p.5")["name"], "Newer <5>");
    stack.run(&["erase", "p.7"]).ok();
    held.insert(7, None);
    assert!(!held_by_nats(&stack).contains("<7>"));
    assert_eq!(back_up()["names"], 298);
    assert!(String::from_utf8_lossy(&fs::read(&file).unwrap()).contains(r#""key":"w.p=2E8""#));
    let found = stack
        .runtime
        .block_on(async { get(&open(&stack).await, 0..300).await });
    assert!(found.iter().eq(held.values()));
}
