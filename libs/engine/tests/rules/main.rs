//! Admission, the rule book and the clock, through the pipeline that `eval` runs.
#![cfg(test)]

mod admission;
mod book;
mod clock;
mod editions;
mod imports;
mod life;
mod plans;
mod roles;
mod upgrade;
