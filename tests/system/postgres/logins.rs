//! What `psql` accepts. Each way to connect is tried with `psql` too.

use std::{
    fs,
    os::unix::fs::{MetadataExt, PermissionsExt, chown},
    process::Command,
};

use super::{Server, URL};
use crate::harness::{Ran, Stack, run, until};

/// Connects with both, in a home folder of the test's own, and gives Tollgate's result if they agree.
#[track_caller]
fn connect(stack: &Stack, url: &str, variables: &[(&str, &str)]) -> Ran {
    let mut psql = Command::new("psql");
    psql.args(["-Xw", "-c", "SELECT", url]);
    let mut tollgate = stack.command(&["export", "worlds"]);
    tollgate.env(URL, url);
    let [by_psql, ran] = [psql, tollgate].map(|mut command| {
        let home = stack.folder.path();
        run(
            command
                .current_dir(home)
                .env("HOME", home)
                .envs(variables.iter().copied()),
            "",
        )
    });
    assert_eq!(ran.code == 0, by_psql.code == 0, "{ran:?} {by_psql:?}");
    ran
}

#[test]
fn a_login_comes_from_the_url_the_variables_or_the_files_in_the_home_folder() {
    let stack = Stack::up();
    let Server { port, password } = Server::of(&stack);
    let url = format!("postgresql://tollgate@127.0.0.1:{port}");
    connect(&stack, &url, &[]).assert_fails(2, "password");
    let login = [("PGPASSWORD", password.as_str())];
    let query = "client_encoding=LATIN1&gssencmode=disable&keepalives_count=3&sslcompression=0&target_session_attrs=primary";
    connect(&stack, &format!("{url}?{query}"), &login).ok();
    connect(&stack, &format!("{url}?sslmod=require"), &login).assert_fails(2, "`sslmod`");
    connect(&stack, &url, &[login[0], ("PGSSLMODE", "require")]).assert_fails(2, "TLS");
    let port_text = port.to_string();
    let all = [
        login[0],
        ("PGHOST", "127.0.0.1"),
        ("PGPORT", &port_text),
        ("PGUSER", "tollgate"),
    ];
    connect(&stack, "postgres://", &all).ok();
    let closed = tollgate_stack::free_port()
        .unwrap()
        .local_addr()
        .unwrap()
        .port();
    connect(
        &stack,
        &format!("host=127.0.0.1,127.0.0.1 port={closed},{port} user=tollgate"),
        &login,
    )
    .ok();

    let pgpass = stack.folder.path().join(".pgpass");
    fs::write(
        &pgpass,
        format!("elsewhere:*:*:*:wrong\n127.0.0.1:{port}:*:tollgate:{password}\n"),
    )
    .unwrap();
    fs::set_permissions(&pgpass, fs::Permissions::from_mode(0o644)).unwrap();
    connect(&stack, &url, &[]).assert_fails(2, "password");
    fs::set_permissions(&pgpass, fs::Permissions::from_mode(0o600)).unwrap();
    connect(&stack, &url, &[]).ok();
    let service = format!("[economy]\nhost=127.0.0.1\nport={port}\nuser=tollgate\n");
    fs::write(stack.folder.path().join(".pg_service.conf"), service).unwrap();
    connect(&stack, "service=economy", &[]).ok();
}

#[test]
fn certificates_from_plain_openssl_are_accepted_and_still_verified() {
    let stack = Stack::up();
    let server = Server::of(&stack);
    let folder = stack.folder.path();
    let openssl = |arguments: String| {
        run(
            Command::new("openssl")
                .current_dir(folder)
                .args(arguments.split(' ')),
            "",
        )
        .ok()
    };
    let new =
        |file, name| format!("req -newkey rsa:2048 -nodes -keyout {file}.key -subj /CN={name}");
    // The second has the first one's name, and another key.
    for authority in ["ca", "impostor"] {
        openssl(format!(
            "{} -x509 -days 2 -out {authority}.crt",
            new(authority, "ca")
        ));
    }
    for (file, name) in [("server", "localhost"), ("client", "tollgate")] {
        openssl(format!("{} -out {file}.csr", new(file, name)));
        openssl(format!(
            "x509 -req -in {file}.csr -CA ca.crt -CAkey ca.key -set_serial 1 -days 2 -out {file}.crt"
        ));
    }
    let data = stack.data().join("postgres/data");
    for file in ["server.crt", "server.key", "ca.crt"] {
        fs::copy(folder.join(file), data.join(file)).unwrap();
        chown(data.join(file), Some(data.metadata().unwrap().uid()), None).unwrap();
    }
    fs::write(
        data.join("postgresql.auto.conf"),
        "ssl = on\nssl_ca_file = 'ca.crt'\n",
    )
    .unwrap();
    let url = |host: &str, query: &str| {
        format!(
            "{}?{query}",
            server
                .url_at(server.port, "tollgate")
                .replace("127.0.0.1", host)
        )
    };
    let reload = |query: &str, works: bool| {
        stack.sql("SELECT pg_reload_conf()");
        until("Postgres has reloaded", || {
            (super::psql(&url("localhost", query), "SELECT").code == 0) == works
        });
    };
    reload("sslmode=require", true);
    for query in [
        "sslmode=prefer",
        "sslmode=require",
        "sslmode=require&ssl_max_protocol_version=TLSv1.2",
        "sslmode=require&channel_binding=require",
        "sslmode=verify-full&sslrootcert=ca.crt",
    ] {
        connect(&stack, &url("localhost", query), &[]).ok();
    }
    connect(
        &stack,
        &url("127.0.0.1", "sslmode=verify-ca&sslrootcert=ca.crt"),
        &[],
    )
    .ok();
    connect(
        &stack,
        &url("127.0.0.1", "sslmode=verify-full&sslrootcert=ca.crt"),
        &[],
    )
    .assert_fails(2, "ForName");
    connect(
        &stack,
        &url("localhost", "sslmode=verify-ca&sslrootcert=impostor.crt"),
        &[],
    )
    .assert_fails(2, "UnknownIssuer");

    fs::write(
        data.join("pg_hba.conf"),
        "hostssl all all all cert\nhostnossl all all all scram-sha-256\n",
    )
    .unwrap();
    reload("sslmode=require", false);
    connect(&stack, &url("localhost", "sslmode=require"), &[]).assert_fails(2, "certificate");
    connect(
        &stack,
        &url(
            "localhost",
            "sslmode=require&sslcert=client.crt&sslkey=client.key",
        ),
        &[],
    )
    .ok();
    // It is refused with TLS, and gets in without.
    connect(&stack, &url("localhost", "sslmode=prefer"), &[]).ok();
}
