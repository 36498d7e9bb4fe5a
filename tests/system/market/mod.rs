//! Items, trades and the market, on a running stack.

mod crashes;
mod deadlines;
mod history;
mod routes;
mod traders;
mod views;
