//! A gateway on a host whose clock jumps. libfaketime moves it for that one process.
#![cfg(target_os = "linux")]

use std::{fs, path::PathBuf};

use serde_json::{Value, json};
use tollgate_host::real_time;

use super::grant;
use crate::harness::{Running, Stack, until};

const YEAR_S: i64 = 365 * 86_400;

struct Host {
    stack: Stack,
    _gateway: Running,
}

fn offset_file(stack: &Stack) -> PathBuf {
    stack.folder.path().join("offset")
}

fn set_offset(stack: &Stack, offset: &str) {
    let next = stack.folder.path().join("next offset");
    fs::write(&next, offset).unwrap();
    fs::rename(next, offset_file(stack)).unwrap();
}

impl Host {
    fn starting_at(offset: &str) -> Self {
        let mut stack = Stack::up();
        set_offset(&stack, offset);
        let library = (fs::read_dir("/usr/lib").unwrap())
            .map(|folder| folder.unwrap().path().join("faketime/libfaketimeMT.so.1"))
            .find(|library| library.exists())
            .expect("tests/tools installs libfaketime");
        let own = stack.settings.clone();
        let faked = [
            ("LD_PRELOAD", library.to_str().unwrap()),
            (
                "FAKETIME_TIMESTAMP_FILE",
                offset_file(&stack).to_str().unwrap(),
            ),
            ("FAKETIME_NO_CACHE", "1"),
            ("FAKETIME_DONT_FAKE_MONOTONIC", "1"),
        ]
        .map(|(name, value)| (name.to_owned(), value.to_owned()));
        stack.settings.extend(faked);
        let (gateway, url) = stack.serve_listening("gateway", &[]);
        stack.settings = own;
        stack.settings.insert("TOLLGATE_URL".into(), url);
        Self {
            stack,
            _gateway: gateway,
        }
    }

    fn is_held(&self) -> bool {
        let (_, status) = self.stack.try_get("/v1/status");
        status.to_string().contains("the host's clock has jumped")
    }

    fn grant_at(&self, ahead_s: i64) -> (u16, Value) {
        let mut gift = grant("main", "5", "quest");
        gift["at"] = json!(real_time().plus_s(ahead_s));
        self.stack.post(&gift.to_string())
    }

    /// After the clock is put right.
    fn assert_nothing_was_struck(&self) {
        set_offset(&self.stack, "+0");
        until("the hold ends", || !self.is_held());
        assert_eq!(
            self.grant_at(YEAR_S).1["results"][0]["reason"],
            "in_the_future"
        );
        let mut last = grant("main", "5", "quest");
        last["at"] = json!(real_time());
        self.stack.publish(&last.to_string());
        let ahead = "SELECT count(*) FROM inputs WHERE greatest(at, received_at) > now()";
        assert_eq!(self.stack.sql(ahead), ["0"]);
    }
}

#[test]
fn a_clock_that_jumps_a_year_strikes_nothing_and_play_goes_on() {
    let host = Host::starting_at("+0");
    assert_eq!(host.grant_at(0).0, 200);
    for offset in ["-365d", "+365d"] {
        set_offset(&host.stack, offset);
        until("the status shows the hold", || host.is_held());
        assert_eq!(host.grant_at(0).0, 200);
    }
    // The host may yet be right, so this must be sent again.
    let (status, problem) = host.grant_at(YEAR_S);
    assert!(
        status == 503 && problem.to_string().contains("clock has jumped"),
        "{problem}"
    );
    host.assert_nothing_was_struck();
}

#[test]
fn a_gateway_that_starts_a_year_ahead_of_the_broker_strikes_nothing() {
    let host = Host::starting_at("+365d");
    until("the status shows the hold", || host.is_held());
    assert_eq!(host.grant_at(0).0, 200);
    host.assert_nothing_was_struck();
}
