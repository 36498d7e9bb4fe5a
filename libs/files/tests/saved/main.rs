//! Files as people save them.
#![cfg(test)]

mod numbers;
mod text;
mod workbooks;
