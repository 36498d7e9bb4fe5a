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
    /// It works nothing out.
    pub(crate) fn known(&self, id: &Id, hash: u64) -> Option<&T> {
        let filled = probes(self.0.get()?, hash).map_while(OnceLock::get);
        filled
            .map(Box::as_ref)
            .find(|(known, _)| known == id)
            .map(|(_, answer)| answer)
    }

    /// `None` if there is no room for it.
    pub(crate) fn get(&self, id: &Id, hash: u64, work_out: impl Fn() -> T) -> Option<&T> {
        let empty = || (0..SLOTS).map(|_| OnceLock::new()).collect();
        let slots = self.0.get_or_init(empty);
        probes(slots, hash).find_map(|slot| {
            let (known, answer) = &**slot.get_or_init(|| Box::new((id.clone(), work_out())));
            (known == id).then_some(answer)
        })
    }
}

fn probes<T>(slots: &[Slot<T>], hash: u64) -> impl Iterator<Item = &Slot<T>> {
    (0..PROBES).map(move |probe| &slots[(hash as usize).wrapping_add(probe) % SLOTS])
}
