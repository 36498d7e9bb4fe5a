//! Items, trades and the market, on a running stack.

mod views;
