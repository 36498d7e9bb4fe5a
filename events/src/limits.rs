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
/// In a transaction. Also the lots in a hold, and on each side of an offer.
pub const MOVES: usize = 100;
/// Of an instance's `properties`, as JSON.
pub const PROPERTIES_BYTES: usize = 1024;
/// The instances that one request can make or move.
pub const INSTANCES: u32 = 100;
/// The resting orders that one order can trade with.
pub const FILLS: usize = 500;
/// A player's open orders. A book may allow fewer.
pub const OPEN_ORDERS: u32 = 1000;
/// A player's holds, offers and auctions, of each kind. Also the charges that one account pays.
pub const OPEN_DEALS: u32 = 100;
/// A player who has this many deliveries waiting can buy and trade no more.
pub const DELIVERIES: u32 = 1000;
/// All that is in escrow in one world.
pub const OPEN_IN_WORLD: usize = 2_000_000;
pub const GROUP_MEMBERS: usize = 1000;
pub const GROUP_ROLES: usize = 32;
/// That one player is in.
pub const GROUPS: usize = 32;
/// In a rule book, with its quests.
pub const GOALS: usize = 500;
/// That one order buys from a loot table.
pub const DRAWS: u32 = 100;
