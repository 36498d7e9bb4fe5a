//! The gateway and the console over TLS.

use std::{fs, net::TcpStream};

use super::{certificates, grant};
use crate::harness::{Stack, run, tollgate, until};

/// The cookie that signing in to the console at `url` sets.
fn sign_in(stack: &Stack, url: &str) -> String {
    let link = stack.run(&["console", "--url", url]).ok();
    let authority = reqwest::Certificate::from_pem(&fs::read(stack.file("ca.pem")).unwrap());
    let browser = reqwest::Client::builder()
        .no_proxy()
        .redirect(reqwest::redirect::Policy::none())
        .tls_certs_only(authority);
    let signing_in = async { browser.build()?.get(link.trim()).send().await };
    let response = stack.runtime.block_on(signing_in).unwrap();
    response.headers()["set-cookie"].to_str().unwrap().into()
}

#[test]
fn the_gateway_and_the_console_serve_a_certificate_and_then_its_renewal() {
    let (stack, url) = Stack::up_with_tls();
    let publish =
        |url: &str, trusted: &str| stack.publish_to(url, Some(&stack.file(trusted)), &grant("a"));
    // These never begin their handshakes.
    let _silent = [(); 20].map(|()| TcpStream::connect(url.replace("https://", "")).unwrap());
    assert_eq!(publish(&url, "ca.pem").json()["accepted"], 1);
    assert_eq!(stack.publish(&grant("by the plain URL"))["accepted"], 1);
    let tail = [
        "tail",
        "--world",
        "main",
        "--from-start",
        "--no-follow",
        "--url",
        &url,
    ];
    let by_variable = |name| run(stack.command(&tail).env(name, stack.file("ca.pem")), "").ok();
    assert!(by_variable("TOLLGATE_CA_FILE").contains("ash"));
    // This is where the system's authorities are looked for.
    assert!(by_variable("SSL_CERT_FILE").contains("ash"));

    let untrusted = "from no authority that is trusted";
    stack
        .publish_to(&url, None, &grant("a"))
        .assert_fails(2, untrusted);
    publish(&url, "lone.pem").assert_fails(2, untrusted);
    publish(&url, "ca.key").assert_fails(2, "BEGIN CERTIFICATE");
    publish(&url.replace("localhost", "127.0.0.1"), "ca.pem").assert_fails(2, "not valid for name");
    publish(&url.replace("https", "http"), "ca.pem").assert_fails(2, "serves HTTPS");
    let plain = &stack.settings["TOLLGATE_URL"];
    publish(&plain.replace("http", "https"), "ca.pem").assert_fails(2, "does not speak TLS");

    let [chain, key] =
        ["server.pem", "server.key"].map(|name| stack.file(name).display().to_string());
    let (_console, console) =
        stack.serve_listening("console", &["--tls-cert", &chain, "--tls-key", &key]);
    assert!(sign_in(&stack, &console.replace("127.0.0.1", "localhost")).ends_with("; Secure"));
    assert!(sign_in(&stack, &url).ends_with("; Secure"));
    assert!(!sign_in(&stack, plain).contains("Secure"));

    fs::copy(stack.file("lone.pem"), chain).unwrap();
    until("it sees a renewal that is half done", || {
        stack
            .log()
            .contains("it is not the key of the first certificate")
    });
    assert_eq!(
        stack
            .publish_to(&url, Some(&stack.file("ca.pem")), &grant("b"))
            .json()["accepted"],
        1
    );
    fs::copy(stack.file("lone.key"), key).unwrap();
    until("it serves the renewal", || {
        stack.log().contains("serving the new certificate")
    });
    assert_eq!(
        stack
            .publish_to(&url, Some(&stack.file("lone.pem")), &grant("c"))
            .json()["accepted"],
        1
    );
    publish(&url, "ca.pem").assert_fails(2, untrusted);
}

#[test]
fn a_file_that_cannot_be_served_is_named_before_anything_starts() {
    let folder = tempfile::tempdir().unwrap();
    certificates::make(folder.path());
    for (flags, saying) in [
        ("--tls-cert server.pem", "needs its key"),
        ("--tls-key server.key", "needs its certificate"),
        (
            "--tls-cert absent.pem --tls-key server.key",
            "certificate absent.pem: No such file",
        ),
        (
            "--tls-cert server.key --tls-key server.pem",
            "certificate server.key: it has no `BEGIN CERTIFICATE`",
        ),
        (
            "--tls-cert server.pem --tls-key server.pem",
            "key server.pem: it holds no private key",
        ),
        (
            "--tls-cert server.pem --tls-key lone.key",
            "key lone.key: it is not the key of the first certificate in server.pem",
        ),
    ] {
        for command in ["up --data data", "serve gateway", "serve console"] {
            let line = format!("{command} --listen 127.0.0.1:0 {flags}");
            let mut command = tollgate(&Vec::from_iter(line.split(' ')));
            run(command.current_dir(folder.path()), "").assert_fails(2, saying);
        }
    }
    assert!(!folder.path().join("data").exists());
}
