//! Brokers other than the one that `up` starts: an old one, and a leaf node.

use std::{
    fs,
    io::{self, BufRead, BufReader, Write},
    net::{SocketAddr, TcpListener, TcpStream},
    os::unix::fs::symlink,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    thread,
};

use nix::sys::signal::Signal;
use serde_json::Value;

use crate::{
    faults::position_of,
    harness::{Running, Stack, history::History, project_file, run, tollgate, until, until_some},
};

fn free_address() -> SocketAddr {
    tollgate_stack::free_port().unwrap().local_addr().unwrap()
}

fn start_nats(binary: &Path, folder: &Path, config: &str) -> (Running, SocketAddr) {
    fs::create_dir_all(folder).unwrap();
    let address = free_address();
    fs::write(
        folder.join("own.conf"),
        format!("listen: \"{address}\"\n{config}"),
    )
    .unwrap();
    let mut command = Command::new(binary);
    command.args(["--config", "own.conf"]).current_dir(folder);
    let mut server = Running(command.stderr(Stdio::null()).spawn().unwrap());
    until("NATS listens", || {
        assert!(!server.has_ended());
        TcpStream::connect(address).is_ok()
    });
    (server, address)
}

/// Stores `history` and has it paid, by services on the NATS at `url`.
fn play_on(stack: &mut Stack, url: &str, history: &History) {
    stack.settings = [
        ("TOLLGATE_NATS_URL".into(), url.into()),
        (
            "TOLLGATE_TOKEN".into(),
            "a-long-token-for-this-test-only".into(),
        ),
    ]
    .into();
    let (_gateway, url) = stack.serve_listening("gateway", &[]);
    stack.settings.insert("TOLLGATE_URL".into(), url);
    let _services = ["progression", "payout", "town"].map(|service| stack.serve(service));
    let published = run(
        &mut stack.command(&["publish", "-", "--json"]),
        &history.text(),
    )
    .json();
    assert_eq!(published["accepted"], history.lines.len());
    until("all is paid", || {
        position_of(stack, "payout") >= history.lines.len() as u64
    });
    let report = stack.run(&["audit", "--logs-only", "--json"]).json();
    assert!(
        report["mismatches"] == 0 && report["payouts"].as_u64() > Some(0),
        "{report}"
    );
}

/// The one that `up` would run.
fn current_server() -> PathBuf {
    tollgate_stack::nats_server().unwrap()
}

/// Debian 12's, which version 0.1.0 ran on.
fn old_server() -> Option<PathBuf> {
    let system = fs::read_to_string("/etc/os-release").unwrap_or_default();
    if !system.lines().any(|line| line == "ID=debian") {
        eprintln!("LEFT OUT: nats-server 2.9 comes from Debian's packages");
        return None;
    }
    let mut unpack = Command::new(project_file("deploy/unpack-debian"));
    Some(
        run(unpack.args(["bookworm", "nats-server"]), "")
            .ok()
            .trim()
            .into(),
    )
}

/// Passes connections on to a 2.9 server, and has it greet them as 2.10, so that this build writes to it.
fn disguised(server: SocketAddr) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let relay = move |mut client: TcpStream| -> io::Result<()> {
        let mut to_server = TcpStream::connect(server)?;
        client.set_nodelay(true)?;
        to_server.set_nodelay(true)?;
        let mut from_server = BufReader::new(to_server.try_clone()?);
        let mut from_client = client.try_clone()?;
        thread::spawn(move || io::copy(&mut from_client, &mut to_server));
        let mut line = Vec::new();
        while from_server.read_until(b'\n', &mut line)? > 0 {
            if line.starts_with(b"INFO {") {
                line = String::from_utf8_lossy(&line)
                    .replace("\"2.9.", "\"2.10.")
                    .into();
            }
            client.write_all(&std::mem::take(&mut line))?;
        }
        Ok(())
    };
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            thread::spawn(move || relay(client));
        }
    });
    address
}

#[test]
fn an_old_nats_is_refused_and_a_data_folder_made_on_it_opens() {
    let Some(old) = old_server() else { return };
    let mut stack = Stack::down();
    let mut up = tollgate(&[]);
    let refused = run(
        up.args(stack.up_arguments())
            .env("TOLLGATE_NATS_SERVER", &old),
        "",
    );
    refused.assert_fails(2, "is version 2.9.");
    refused.assert_fails(2, "run `deploy/install-packages`");

    let accounts = tollgate_stack::nats_accounts("secret", "other", &[]);
    let config = format!("jetstream {{ store_dir: \".\" }}\n{accounts}");
    let (mut server, address) = start_nats(&old, &stack.data().join("nats"), &config);
    let url = |address| format!("nats://tollgate:secret@{address}");
    let refused = run(
        &mut tollgate(&["serve", "payout", "--nats-url", &url(address)]),
        "",
    );
    refused.assert_fails(2, "NATS is version 2.9.");
    refused.assert_fails(2, "deploy/install-packages");
    let mut history = History::busy(300);
    play_on(&mut stack, &url(disguised(address)), &history);
    server.signal(Signal::SIGINT);
    server.0.wait().unwrap();

    // As after `deploy/install-packages`: the old one is still there, and nothing names the new one.
    let folders = [("old", old), ("new", current_server())].map(|(name, binary)| {
        let folder = stack.folder.path().join(name);
        fs::create_dir(&folder).unwrap();
        symlink(binary, folder.join("nats-server")).unwrap();
        folder.display().to_string()
    });
    let path = format!("{}:{}", folders.join(":"), std::env::var("PATH").unwrap());
    stack.start_as(up.env_remove("TOLLGATE_NATS_SERVER").env("PATH", path));
    history.go_on_to(400);
    assert_eq!(stack.publish(&history.text())["duplicate"], 300);
    stack.assert_matches_eval(&history.text());
    assert_eq!(stack.run(&["audit", "--json"]).json()["mismatches"], 0);
}

#[test]
fn a_nats_leaf_node_is_not_taken_for_a_cluster() {
    let binary = current_server();
    // The second has no JetStream of its own, and passes its requests to the hub.
    for leaf_config in [
        "jetstream { store_dir: \".\" }",
        "default_js_domain { \"$G\": \"\" }",
    ] {
        let mut stack = Stack::down();
        let link = free_address();
        let config = format!(
            "jetstream {{ store_dir: \".\" }}\nleafnodes {{ listen: \"{link}\" }}\n{}",
            leaf_config
                .strip_prefix("jetstream")
                .map_or(leaf_config, |_| "")
        );
        let _hub = start_nats(&binary, &stack.folder.path().join("hub"), &config);
        let config = format!(
            "server_name: leaf\n{leaf_config}\nleafnodes {{ remotes: [{{ url: \"nats://{link}\" }}] }}"
        );
        let (_leaf, address) = start_nats(&binary, &stack.folder.path().join("leaf"), &config);
        let url = format!("nats://{address}");
        let client = stack.runtime.block_on(async_nats::connect(&url)).unwrap();
        assert_eq!(client.server_info().cluster.as_deref(), Some("leaf"));
        let ask = |subject: &'static str| {
            let reply = until_some("JetStream answers", || {
                stack
                    .runtime
                    .block_on(client.request(subject, "".into()))
                    .ok()
            });
            serde_json::from_slice::<Value>(&reply.payload).unwrap()
        };
        until("JetStream is there", || ask("$JS.API.INFO")["streams"] == 0);
        play_on(&mut stack, &url, &History::busy(100));
    }
}
