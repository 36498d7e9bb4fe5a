//! A client for the gateway that batches, keeps order and retries safely.
//!
//! A game uses a [`Sender`]. [`Gateway`] makes single requests and streams files.

mod action;
mod batch;
mod download;
mod error;
mod feed;
mod gateway;
mod goods;
mod outbox;
mod publish;
mod reads;
mod replies;
mod request;
mod routes;
mod sender;
mod spool;
mod sql;
mod support;
mod tls;

pub use action::action;
pub use download::Download;
pub use error::{Error, NotTaken};
pub use feed::Feed;
pub use gateway::{Gateway, http_client};
pub use goods::{Delivery, Escrow, Instance, Order};
pub use outbox::Failure;
pub use publish::Published;
pub use replies::{Job, Outcome, PlayerState, Reply};
pub use sender::{Sender, SenderSettings};

/// The events that a game sends and gets back, and the gateway's answers to them.
pub mod events {
    pub use tollgate_events::*;
    pub use tollgate_protocol::{answer, status};
}
