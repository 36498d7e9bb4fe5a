//! State reads. The service that owns the state answers, from state that includes every event accepted before.

pub(crate) mod boards;
pub(crate) mod books;
pub(crate) mod calculations;
pub(crate) mod goods;
pub(crate) mod players;
pub(crate) mod reversals;
pub(crate) mod sims;
pub(crate) mod towns;

mod forwarded;
mod paging;
pub(crate) mod reader;
