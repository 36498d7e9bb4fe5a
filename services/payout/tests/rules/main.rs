//! The payout rules as scenarios: events go into the pipeline that `eval` runs, and what they cause is checked.
#![cfg(test)]

mod abilities;
mod boards;
mod catalogue;
mod companies;
mod conservation;
mod delivery;
mod gate;
mod late;
mod menus;
mod money;
mod new_books;
mod patterns;
mod professions;
mod recorded_day;
mod refunds;
mod reversals;
mod shared_wallet;
mod shop;
mod steps;
mod unwinding;
mod zones;
