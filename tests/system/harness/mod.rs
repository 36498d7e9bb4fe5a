pub(crate) mod history;

mod command;
mod compare;
mod session;
mod signals;
mod stack;
mod stored;

pub(crate) use command::{Ran, Running, eval, json_lines, project_file, run, tollgate};
pub(crate) use session::Session;
pub(crate) use stack::Stack;
pub(crate) use stored::all_text_in;

use std::time::{Duration, Instant};

/// Far more than anything needs, so that a slow machine does not fail and a hang still does.
pub(crate) const PATIENCE: Duration = Duration::from_secs(120);

#[track_caller]
pub(crate) fn until(what: &str, mut holds: impl FnMut() -> bool) {
    until_some(what, || holds().then_some(()));
}

#[track_caller]
pub(crate) fn until_some<T>(what: &str, mut find: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(found) = find() {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}
