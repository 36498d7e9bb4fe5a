//! The payout rules as scenarios: events go into the pipeline that `eval` runs, and what they cause is checked.
#![cfg(test)]

mod abilities;
mod bans;
mod blocks;
mod boards;
mod bonuses;
mod catalogue;
mod companies;
mod conservation;
mod delivery;
mod fines;
mod gate;
mod goods;
mod late;
mod limits;
mod menus;
mod money;
mod new_books;
mod patterns;
mod prices;
mod professions;
mod recorded_day;
mod refunds;
mod reversals;
mod segments;
mod shared_wallet;
mod shop;
mod shop_counts;
mod steps;
mod undoing;
mod unwinding;
mod zones;
