//! The `tollgate` binary, against a real NATS and a real Postgres that each test starts on free ports.
#![cfg(test)]

mod harness;

mod accounts;
mod audit;
mod backups;
mod bad_input;
mod brokers;
mod catalogue;
#[cfg(target_os = "linux")]
mod chaos;
mod clients;
mod commands;
mod console;
#[cfg(target_os = "linux")]
mod disk_faults;
mod editions;
mod export;
mod faults;
mod gateway;
mod health;
mod imports;
mod lifecycle;
mod market;
mod menus;
mod names;
mod neighbours;
mod one_game;
mod operating;
mod paying;
mod postgres;
mod progression;
mod reports;
mod reversals;
mod rule_books;
mod saves;
mod seasons;
mod serving;
mod sims;
#[cfg(target_os = "linux")]
mod slow_disk;
mod starting;
mod streams;
mod support;
mod templates;
mod towns;
mod upgrade;
mod whatif;
