//! The files that `publish` and `eval` take, the clients, and the guide.

mod drivers;
mod files;
mod guide;
mod proxy;
mod relay;
mod sending;
