//! The rules as scenarios: events go into the pipeline that `eval` runs, and what they cause is checked.
#![cfg(test)]

mod game;

mod abilities;
mod admission;
mod book;
mod catalogue;
mod clock;
mod companies;
mod conservation;
mod gate;
mod life;
mod menus;
mod money;
mod new_books;
mod professions;
mod recorded_day;
mod reversals;
mod shop;
mod steps;
mod zones;

mod progression;
mod town;
