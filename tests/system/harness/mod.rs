pub(crate) mod history;

mod command;
mod compare;
mod stack;
mod stored;

pub(crate) use command::{Ran, Running, eval, json_lines, project_file, run, tollgate};
pub(crate) use stack::Stack;
pub(crate) use stored::all_text_in;

use std::time::{Duration, Instant};

/// Far more than anything needs, so that a slow machine does not fail and a hang still does.
const PATIENCE: Duration = Duration::from_secs(120);

#[track_caller]
pub(crate) fn until(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !holds() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}
