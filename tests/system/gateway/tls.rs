//! TLS to NATS and to Postgres, with certificates that the test makes.

use std::{
    fs,
    os::unix::fs::{MetadataExt, PermissionsExt, chown},
    path::Path,
    process::{Command, Stdio},
};

use crate::harness::{Ran, Running, Stack, run, tollgate, until};

/// `ca.pem` signs `server.pem`, which is for `localhost` and serves a client too. `lone.pem` signs itself.
fn make_certificates(folder: &Path) {
    let openssl = |arguments: String| {
        drop(
            run(
                Command::new("openssl")
                    .current_dir(folder)
                    .args(arguments.split(' ')),
                "",
            )
            .ok(),
        )
    };
    let new = |name| format!("req -newkey rsa:2048 -nodes -keyout {name}.key -subj /CN={name}");
    openssl(format!("{} -x509 -days 2 -out ca.pem", new("ca")));
    openssl(format!(
        "{} -x509 -days 2 -out lone.pem -addext subjectAltName=DNS:localhost",
        new("lone")
    ));
    openssl(format!("{} -out server.csr", new("server")));
    fs::write(folder.join("names"), "subjectAltName=DNS:localhost").unwrap();
    openssl("x509 -req -in server.csr -CA ca.pem -CAkey ca.key -set_serial 1 -days 2 -extfile names -out server.pem".into());
}

#[test]
fn postgres_is_verified_as_far_as_sslmode_asks() {
    let stack = Stack::up();
    let folder = stack.folder.path();
    let data = stack.data().join("postgres/data");
    let connect = |host: &str, options: &str| -> Ran {
        let options = options.replace("rootcert=", &format!("rootcert={}/", folder.display()));
        let url = format!(
            "{}?{options}",
            stack.settings["TOLLGATE_DATABASE_URL"]
                .replace("127.0.0.1", host)
                .replace("?sslmode=disable", "")
        );
        run(
            stack
                .command(&["rules", "show", "--world", "main", "--version", "1"])
                .env("TOLLGATE_DATABASE_URL", url),
            "",
        )
    };
    let serve = |name: &str, options: &str| {
        for (from, to) in [("pem", "server.crt"), ("key", "server.key")] {
            fs::copy(folder.join(format!("{name}.{from}")), data.join(to)).unwrap();
            fs::set_permissions(data.join(to), fs::Permissions::from_mode(0o600)).unwrap();
            chown(data.join(to), Some(data.metadata().unwrap().uid()), None).unwrap();
        }
        stack.sql("SELECT pg_reload_conf()");
        until("Postgres serves the certificate", || {
            connect("localhost", options).code == 0
        });
    };
    connect("localhost", "sslmode=require").assert_fails(2, "does not support TLS");

    make_certificates(folder);
    fs::write(data.join("postgresql.auto.conf"), "ssl = on\n").unwrap();
    serve("server", "sslmode=verify-full&sslrootcert=ca.pem");
    connect("127.0.0.1", "sslmode=require").ok();
    connect("127.0.0.1", "sslmode=verify-ca&sslrootcert=ca.pem").ok();
    connect("127.0.0.1", "sslmode=verify-full&sslrootcert=ca.pem")
        .assert_fails(2, "not valid for name");
    for mode in ["require", "verify-ca", "verify-full"] {
        connect("localhost", &format!("sslmode={mode}&sslrootcert=lone.pem"))
            .assert_fails(2, "UnknownIssuer");
    }
    connect("localhost", "sslmode=verify-full").assert_fails(2, "certificate");
    connect("localhost", "sslmode=verify").assert_fails(2, "verify-full");

    serve("lone", "sslmode=verify-full&sslrootcert=lone.pem");
    connect("localhost", "sslmode=verify-full&sslrootcert=ca.pem").assert_fails(2, "certificate");
}

#[test]
fn a_nats_server_of_ones_own_takes_the_printed_accounts_and_mutual_tls() {
    let folder = tempfile::tempdir().unwrap();
    make_certificates(folder.path());
    let port = tollgate_stack::free_port()
        .unwrap()
        .local_addr()
        .unwrap()
        .port();
    let accounts = run(&mut tollgate(&["keys", "nats-config", "--no-keys"]), "").ok();
    let tls = r#"tls { cert_file: "server.pem", key_file: "server.key", ca_file: "ca.pem", verify: true }"#;
    let configuration = format!(
        "listen: \"127.0.0.1:{port}\"\njetstream {{ store_dir: \".\" }}\n{tls}\n{accounts}"
    );
    fs::write(folder.path().join("nats.conf"), configuration).unwrap();
    let mut server =
        Command::new(std::env::var("TOLLGATE_NATS_SERVER").unwrap_or("nats-server".into()));
    // Debian keeps it where an ordinary user's PATH does not look.
    server.env(
        "PATH",
        format!("{}:/usr/sbin", std::env::var("PATH").unwrap()),
    );
    server
        .env("TOLLGATE_NATS_PASSWORD", "one")
        .env("TOLLGATE_NATS_MAINTENANCE_PASSWORD", "two");
    let _server = Running(
        server
            .args(["-c", "nats.conf"])
            .current_dir(folder.path())
            .stderr(Stdio::null())
            .spawn()
            .unwrap(),
    );

    let ask = |arguments: &[&str], host: &str, options: &str| {
        let url = format!("tls://tollgate:one@{host}:{port}?{options}");
        run(
            tollgate(arguments)
                .current_dir(folder.path())
                .env("TOLLGATE_NATS_URL", url),
            "",
        )
    };
    let connect = |host: &str, options: &str| ask(&["keys", "nats-config"], host, options);
    let own = "tlscert=server.pem&tlskey=server.key";
    until("NATS answers", || {
        connect("localhost", &format!("tlsca=ca.pem&{own}")).code == 0
    });
    connect("127.0.0.1", &format!("tlsca=ca.pem&{own}")).assert_fails(2, "not valid for");
    connect("localhost", &format!("tlsca=lone.pem&{own}")).assert_fails(2, "UnknownIssuer");
    connect("localhost", "tlsca=ca.pem").assert_fails(2, "cannot reach NATS");
    ask(
        &["audit", "--logs-only"],
        "localhost",
        &format!("tlsca=ca.pem&{own}"),
    )
    .assert_fails(2, "holds no Tollgate logs");
}
