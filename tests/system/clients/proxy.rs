//! The clients and the commands over HTTPS, and through nginx.

use std::{
    fs,
    net::{SocketAddr, TcpStream},
    process::Command,
};

use serde_json::json;

use super::{
    drivers::{Language, Setup},
    relay::{Mishap, Relay},
};
use crate::harness::{Running, Stack, history::History, run, until};

/// nginx in front of the gateway: at one address with its default limit of 1 MiB, and at another with 8 KiB.
fn nginx(stack: &Stack) -> (Running, [SocketAddr; 2]) {
    let ports = [(); 2].map(|()| tollgate_stack::free_port().unwrap());
    let [default, strict] = ports.map(|port| port.local_addr().unwrap());
    let pass = format!(
        "location / {{ proxy_pass {}; }}",
        stack.settings["TOLLGATE_URL"]
    );
    let folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
        .map(|name| format!("{name}_temp_path {name};"));
    let configuration = format!(
        "daemon off; master_process off; pid nginx.pid; events {{}}
         http {{ access_log access.log; {}
           server {{ listen {default}; {pass} }}
           server {{ listen {strict}; client_max_body_size 8k; {pass} }} }}",
        folders.concat()
    );
    fs::write(stack.file("nginx.conf"), configuration).unwrap();
    let mut nginx = Command::new("nginx");
    // Debian keeps it where an ordinary user's PATH does not look.
    nginx.env(
        "PATH",
        format!("{}:/usr/sbin", std::env::var("PATH").unwrap()),
    );
    nginx.args(["-c", "nginx.conf", "-e", "error.log", "-p"]);
    let running = Running(nginx.arg(stack.folder.path()).spawn().unwrap());
    until("nginx listens", || TcpStream::connect(strict).is_ok());
    (running, [default, strict])
}

fn refusals(stack: &Stack) -> usize {
    let log = fs::read_to_string(stack.file("access.log")).unwrap();
    log.matches(r#"HTTP/1.1" 413 "#).count()
}

#[test]
fn publish_and_import_get_through_nginx() {
    let stack = Stack::up();
    let (_nginx, [default, strict]) = nginx(&stack);
    let through = |proxy: SocketAddr, arguments: &[&str], input: &str| {
        let mut command = stack.command(arguments);
        run(
            command.args(["--json", "--url", &format!("http://{proxy}")]),
            input,
        )
    };
    let mut history = History::new(json!({}));
    let mut grants = |count: usize, padding: usize| {
        let meta = json!({ "note": "n".repeat(padding) });
        let data = json!({ "amount": 1, "reason": "quest" });
        let grant = json!({ "type": "coins.granted", "player": "ash", "meta": meta, "data": data });
        String::from_iter((0..count).map(|_| history.push(grant.clone())))
    };
    let [large, small, too_large] = [grants(300, 12_000), grants(200, 200), grants(1, 12_000)];
    stack.publish(&history.lines[0]);
    assert_eq!(
        through(default, &["publish", "-"], &large).json()["accepted"],
        300
    );
    assert_eq!(refusals(&stack), 0);
    assert_eq!(
        through(strict, &["publish", "-"], &small).json()["accepted"],
        200
    );
    through(strict, &["publish", "-"], &too_large).assert_fails(2, "a proxy in front of it");

    let rows = String::from_iter((0..300).map(|number| format!("p{number},5\n")));
    let file = stack.file("players.csv");
    fs::write(&file, format!("player,balance\n{rows}")).unwrap();
    through(
        strict,
        &["import", file.to_str().unwrap(), "--world", "w"],
        "",
    )
    .ok();
    assert!(refusals(&stack) > 1);
    assert_eq!(stack.get("/v1/worlds/w/players/p299")["balance"], "5");
    let causes = stack.sql("SELECT cause FROM ledger WHERE owner = 'ash' ORDER BY position");
    assert_eq!(
        causes,
        Vec::from_iter((1..=500).map(|number| format!("e{number}")))
    );
}

#[test]
fn each_client_speaks_https_and_sends_less_where_a_proxy_takes_less() {
    let (stack, https) = Stack::up_with_tls();
    let (_nginx, [_, strict]) = nginx(&stack);
    for (player, language) in [
        ("rust", Language::Rust),
        ("python", Language::Python),
        ("java", Language::java()),
    ] {
        let setup = Setup {
            url: https.clone(),
            token: stack.settings["TOLLGATE_TOKEN"].clone(),
            world: "main".into(),
            buffer_bytes: 1 << 20,
            timeout_ms: 120_000,
            ca_file: Some(stack.file("ca.pem")),
        };
        let grant = json!({ "player": player, "type": "coins.granted", "data": { "amount": 1, "reason": "quest" } });
        let reply = language.start(&setup).order("publish", grant.clone());
        assert_eq!(reply["outcome"], "applied", "{player}");

        let mut client = language.start(&Setup {
            url: format!("http://{strict}"),
            ..setup
        });
        let refused_before = refusals(&stack);
        // They gather while the first request waits.
        stack.signal("gateway", nix::sys::signal::Signal::SIGSTOP);
        (0..200).for_each(|_| drop(client.order("send", grant.clone())));
        stack.signal("gateway", nix::sys::signal::Signal::SIGCONT);
        assert_eq!(client.just("close"), json!([]), "{player}");
        assert!(refusals(&stack) > refused_before, "{player}");
        assert_eq!(
            stack.get(&format!("/v1/worlds/main/players/{player}"))["balance"],
            "201"
        );
    }
}

#[test]
fn publish_never_gives_up_on_a_request_that_is_in_progress() {
    let stack = Stack::up();
    let relay = Relay::to(&stack.settings["TOLLGATE_URL"]);
    let publish_after = |problem| {
        let answers = [(); 3].map(|()| Mishap::Answer("503 Service Unavailable", problem));
        relay.traffic.lock().unwrap().mishaps = answers.into();
        let mut publish = stack.command(&["publish", "-", "--retry-for", "0", "--url", &relay.url]);
        run(&mut publish, &History::new(json!({})).text())
    };
    publish_after(r#"{"reason":"unavailable","detail":"NATS is away"}"#)
        .assert_fails(2, "NATS is away");
    let counts = publish_after(r#"{"reason":"in_progress","detail":"striking"}"#).ok();
    assert!(counts.starts_with("1 accepted"), "{counts}");
}
