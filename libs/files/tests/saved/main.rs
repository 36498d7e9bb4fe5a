//! Files as people save them.
#![cfg(test)]

mod numbers;
mod quotes;
mod text;
mod workbooks;
