//! Cuts commits after each night. One night causes events for every player, and release 0.1 stored a year of nights as
//! one commit, which nobody could answer whole.

use memchr::memmem;
use tollgate_events::derived::StoredDerived;
use tollgate_log::Commit;

/// A sender's `meta` can hold this too. That only makes one more piece, and the same for every reader.
const NIGHT: &[u8] = br#""type":"night.ended""#;

/// The length of some inputs up to the end of their first night.
pub(crate) fn first_night(inputs: &[u8]) -> Option<usize> {
    let night = memmem::find(inputs, NIGHT)?;
    Some(night + memchr::memchr(b'\n', &inputs[night..])? + 1)
}

/// A commit of inputs, a night at a time. A service's commit ends where one of these pieces does.
pub fn pieces(inputs: Commit) -> impl Iterator<Item = Commit> {
    let mut rest = Some(inputs);
    std::iter::from_fn(move || {
        let commit = rest.as_mut()?;
        match first_night(&commit.body).filter(|length| *length < commit.body.len()) {
            Some(length) => Some(commit.split_to(length)),
            None => rest.take(),
        }
    })
}

/// The length of a service's lines for the inputs up to `position`.
pub(crate) fn results_through(results: &[u8], position: u64) -> usize {
    let mut length = 0;
    for newline in memchr::memchr_iter(b'\n', results) {
        // A line that cannot be read goes to the parser, which says what is wrong with it.
        if StoredDerived::input_of(&results[length..newline]).is_some_and(|input| input > position)
        {
            break;
        }
        length = newline + 1;
    }
    length
}
