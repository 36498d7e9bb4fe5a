//! Admission, the rule book and the clock, through the pipeline that `eval` runs.
#![cfg(test)]

mod admission;
mod authority;
mod book;
mod catalogue;
mod clock;
mod duplicates;
mod editions;
mod gateway;
mod gifts;
mod imports;
mod life;
mod plans;
mod roles;
mod upgrade;
mod worlds;
