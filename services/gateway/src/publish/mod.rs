//! Publishing, whether by HTTP or by NATS: check each event, queue it for its partition, and answer.

pub(crate) mod ack;
pub(crate) mod http;
pub(crate) mod nats;
pub(crate) mod orders;
pub(crate) mod reply;

mod check;
mod cloudevents;
mod deadline;
mod known_players;
mod store;
mod strikes;
mod wait;

pub(crate) use deadline::ANSWER_WITHIN;
