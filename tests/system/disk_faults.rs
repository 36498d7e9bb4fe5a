//! NATS on a small disk that fills. The disk is a tmpfs that only the test's own `up` can see.

use std::{
    fs::{self, File},
    io::{self, ErrorKind},
    path::PathBuf,
    process::Command,
};

use nix::{sys::signal::Signal, unistd::Uid};

use crate::{
    faults::jetstream,
    harness::{Stack, history::History, until},
    health::{until_not_storing, until_well},
};

const DISK_BYTES: usize = 16 << 20;

/// With the path at which this process sees the disk.
fn up_on_a_small_disk() -> (Stack, PathBuf) {
    let mut stack = Stack::down();
    let store = stack.data().join("nats/jetstream");
    fs::create_dir_all(&store).unwrap();
    let mut up = Command::new("unshare");
    if !Uid::effective().is_root() {
        up.args(["--map-current-user", "--keep-caps"]);
    }
    let script = format!(r#"mount -t tmpfs -o size={DISK_BYTES} disk "$0" && exec "$@""#);
    up.args(["--mount", "sh", "-c", &script])
        .arg(&store)
        .arg(env!("CARGO_BIN_EXE_tollgate"))
        .args(stack.up_arguments());
    stack.start_as(&mut up);
    let pid = stack.up.as_ref().unwrap().0.id();
    (stack, format!("/proc/{pid}/root{}", store.display()).into())
}

fn assert_nothing_is_lost(stack: &Stack, history: &History) {
    stack.publish(&history.text());
    stack.assert_matches_eval(&history.text());
    assert_eq!(stack.run(&["audit", "--json"]).json()["mismatches"], 0);
}

#[test]
fn a_restart_on_a_half_full_disk_works_and_a_storage_limit_is_named() {
    let (stack, _) = up_on_a_small_disk();
    let history = History::busy(200);
    stack.publish(&history.lines[..100].concat());
    stack.runtime.block_on(async {
        let jetstream = jetstream(&stack).await;
        for piece in 0..48 {
            let subject = format!("tollgate.snapshot.9.ballast.{piece}");
            let stored = jetstream.publish(subject, vec![0; DISK_BYTES / 100].into());
            stored.await.unwrap().await.unwrap();
        }
    });
    stack.crash("nats");
    stack.publish(&history.lines[..150].concat());

    // What a server up to 2.14 gives itself when nothing sets the limit. No event is sent meanwhile.
    let file = stack.data().join("nats/nats.conf");
    let config = fs::read_to_string(&file).unwrap();
    let default_limit = DISK_BYTES * 52 / 100 * 3 / 4;
    fs::write(&file, config.replace("1024T", &default_limit.to_string())).unwrap();
    stack.crash("nats");
    until_not_storing(&stack, "raise `max_file_store`");
    stack.crash("gateway");
    until("the gateway is back", || {
        stack.run(&["status"]).stdout.contains("gateway")
    });
    until_not_storing(&stack, "raise `max_file_store`");

    fs::write(&file, config).unwrap();
    stack.crash("nats");
    until_well(&stack);
    assert_nothing_is_lost(&stack, &history);
}

#[test]
fn a_disk_that_fills_is_reported_and_the_stack_goes_on_once_it_has_room() {
    let (stack, disk) = up_on_a_small_disk();
    let version = stack
        .runtime
        .block_on(jetstream(&stack))
        .client()
        .server_info()
        .version;
    let stops_streams = version.split('.').nth(1).unwrap().parse::<u32>().unwrap() >= 14;
    let saying = if stops_streams {
        "restart nats-server"
    } else {
        "no space left on device"
    };
    let history = History::busy(600);
    stack.publish(&history.lines[..100].concat());

    let ballast = disk.join("ballast");
    let filled = io::copy(&mut io::repeat(0), &mut File::create(&ballast).unwrap());
    assert_eq!(filled.unwrap_err().kind(), ErrorKind::StorageFull);
    let first = stack.pid("nats");
    until_not_storing(&stack, saying);
    let is_refused = || {
        let (code, problem) = stack.post(&history.text());
        assert!(
            code == 503 && problem["detail"].as_str().unwrap().contains(saying),
            "{problem}"
        );
    };
    is_refused();
    assert_eq!(
        stack.pid("nats"),
        first,
        "a restart with no room is in vain"
    );

    // As with a server of one's own, which nothing restarts.
    let up = stack.up.as_ref().unwrap();
    up.signal(Signal::SIGSTOP);
    fs::remove_file(ballast).unwrap();
    if stops_streams {
        is_refused();
    }
    up.signal(Signal::SIGCONT);
    until_well(&stack);
    assert_eq!(stack.pid("nats") != first, stops_streams);
    assert_nothing_is_lost(&stack, &history);
}
