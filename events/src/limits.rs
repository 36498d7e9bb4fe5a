//! The limits that outside programs can rely on.

pub const EVENT_BYTES: usize = 16 * 1024;
/// For an event that carries a rule book. The largest book fits whole, as a rollback needs.
pub const BOOK_EVENT_BYTES: usize = 1024 * 1024;
pub const NESTING: usize = 32;
pub const REQUEST_BYTES: usize = 8 * 1024 * 1024;
pub const REQUEST_EVENTS: usize = 10_000;
pub const ID_BYTES: usize = 128;
pub const TEXT_BYTES: usize = 1024;
pub const AMOUNT_COINS: i64 = 1_000_000_000_000;
/// For an imported balance, on either side of zero. 10^13 such wallets still sum to what 38 digits hold.
pub const BALANCE_COINS: i64 = 1_000_000_000_000_000_000;
pub const FACTOR: i64 = 100;
/// Bounds coordinates, seconds and counts, so that each fits 32 bits.
pub const MAGNITUDE: i64 = 1_000_000_000;
/// For the `count` of an action, an order or a sale.
pub const COUNT: u32 = 1_000_000;
/// In an action's `facts`. Each item of a list counts.
pub const FACTS: usize = 32;
/// In a rule book.
pub const BONUSES: usize = 100;
