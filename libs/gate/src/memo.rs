//! Remembers the answers for ids that only patterns fit, so that each is tried against them once.

use std::sync::OnceLock;

use tollgate_events::Id;

/// Minecraft has about 4,000 ids to break, place and make. Past this many, the rest are worked out each time.
const SLOTS: usize = 8192;
const PROBES: usize = 8;

type Slot<T> = OnceLock<Box<(Id, T)>>;

/// Threads share a book, and a slot is filled once, so reading takes no lock.
#[derive(Debug, Clone)]
pub(crate) struct Memo<T>(OnceLock<Box<[Slot<T>]>>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<T> Memo<T> {
    /// `None` if there is no room for it.
    pub(crate) fn get(&self, id: &Id, hash: u64, work_out: impl Fn() -> T) -> Option<&T> {
        let empty = || (0..SLOTS).map(|_| OnceLock::new()).collect();
        let slots = self.0.get_or_init(empty);
        (0..PROBES).find_map(|probe| {
            let slot = &slots[(hash as usize).wrapping_add(probe) % SLOTS];
            let (known, answer) = &**slot.get_or_init(|| Box::new((id.clone(), work_out())));
            (known == id).then_some(answer)
        })
    }
}
