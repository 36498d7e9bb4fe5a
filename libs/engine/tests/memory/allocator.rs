//! Counts each thread's memory apart, so that tests can run side by side.
#![allow(unsafe_code, reason = "an allocator has no safe interface")]

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
};

thread_local! {
    static HELD: Cell<isize> = const { Cell::new(0) };
    static PEAK: Cell<isize> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: each call goes to the system's allocator as it came, and counting allocates nothing.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HELD.set(HELD.get() + layout.size() as isize);
        PEAK.set(PEAK.get().max(HELD.get()));
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HELD.set(HELD.get() - layout.size() as isize);
        // SAFETY: the caller's promises are the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// What dropping `value` gives back, with all its spare capacity.
pub(crate) fn bytes_in<T>(value: T) -> isize {
    let before = HELD.get();
    drop(value);
    before - HELD.get()
}

/// The most that `work` holds at once, beyond what was held before it.
pub(crate) fn peak_of<T>(work: impl FnOnce() -> T) -> isize {
    let before = HELD.get();
    PEAK.set(before);
    drop(work());
    PEAK.get() - before
}
