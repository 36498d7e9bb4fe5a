//! Connections that hold on and do nothing.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader, Write},
    net::TcpStream,
    process::Command,
    time::Duration,
};

use super::grant;
use crate::harness::{Running, Stack, until_some};

/// Far less than the gateway keeps an idle connection, so that waiting one out cannot pass the test.
const PATIENCE: Duration = Duration::from_secs(60);

fn connect(address: &str, request: &str) -> TcpStream {
    let mut stream = TcpStream::connect(address).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    stream.write_all(request.as_bytes()).unwrap();
    stream
}

/// Empty once the server has closed the connection.
fn first_line(stream: &TcpStream) -> String {
    let mut line = String::new();
    BufReader::new(stream).read_line(&mut line).unwrap();
    line
}

#[test]
fn each_listener_raises_its_file_limit_and_closes_idle_connections_to_serve_new_ones() {
    let stack = Stack::up();
    for service in ["gateway", "console", "town"] {
        let log = stack.file(service);
        let mut limited = Command::new("sh");
        limited
            .args([
                "-c",
                r#"ulimit -Sn 64 && ulimit -Hn 128 && exec "$@""#,
                "sh",
            ])
            .args([
                env!("CARGO_BIN_EXE_tollgate"),
                "serve",
                service,
                "--listen",
                "127.0.0.1:0",
            ])
            .envs(&stack.settings)
            .stderr(File::create(&log).unwrap());
        let _running = Running(limited.spawn().unwrap());
        let said = || fs::read_to_string(&log).unwrap();
        let address = until_some("it says where it listens", || {
            let said = said();
            let (_, rest) = said.split_once("listening on http://")?;
            Some(rest.split_once('\n')?.0.to_owned())
        });
        let idle = Vec::from_iter((0..150).map(|_| connect(&address, "")));
        let ask = "GET /healthz HTTP/1.1\r\nHost: test\r\n\r\n";
        assert_eq!(first_line(&connect(&address, ask)), "HTTP/1.1 200 OK\r\n");
        assert_eq!(first_line(&idle[0]), "");
        (&idle[149]).write_all(ask.as_bytes()).unwrap();
        assert_eq!(first_line(&idle[149]), "HTTP/1.1 200 OK\r\n");
        let warning = "96 connections are open, the most for a limit of 128 open files";
        assert!(said().contains(warning), "{}", said());
    }
}

#[test]
fn a_sender_with_the_same_key_gets_through_beside_uploads_that_stall() {
    let stack = Stack::up();
    let address = stack.settings["TOLLGATE_URL"].replace("http://", "");
    let head = format!(
        "POST /v1/events HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer {}\r\nTransfer-Encoding: chunked\r\n\r\n",
        stack.settings["TOLLGATE_TOKEN"]
    );
    let stall_after = |bytes: usize| {
        connect(
            &address,
            &format!("{head}{bytes:x}\r\n{}\r\n", " ".repeat(bytes)),
        )
    };
    let _barely_begun = [(); 16].map(|()| stall_after(1));
    assert_eq!(stack.post(&grant("first")).0, 200);

    // These are the key's whole share for large requests.
    let nearly_whole = [(); 4].map(|()| stall_after(8_000_000));
    assert_eq!(stack.post(&grant("small")).0, 200);
    assert_eq!(
        stack.post(&(grant("large") + &"\n".repeat(8_000_000))).0,
        200
    );
    assert_eq!(
        first_line(&nearly_whole[0]),
        "HTTP/1.1 408 Request Timeout\r\n"
    );
}
