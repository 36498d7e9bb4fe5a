//! The console: server-rendered pages over the projections. It acts only by asking a gateway.
//!
//! The modules are listed in layers, and none imports from a later layer.

// Errors, and text in and out.
mod csv_table;
mod error;
mod format;
mod headers;
mod params;

// What requests share.
mod calls;
mod db;
mod gateway;
mod jobs;
mod state;

// One request: who asks, and for what.
mod queries;
mod request;
mod session;

// The parts of a page.
mod charts;
mod widgets;

// What stands around a page.
mod assets;
mod layout;

// The pages.
mod pages;

// What acts on alerts, with no request.
mod watcher;

// HTTP.
mod forward;
mod lists;
mod middleware;
mod routes;

pub use forward::forward;
pub use session::sign_in_link;
pub use state::Console;
pub use watcher::Webhook;
