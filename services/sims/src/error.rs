//! Why a population cannot be played.

use tollgate_events::{
    Id,
    diagnose::{printable, quote},
};

#[derive(Debug, thiserror::Error)]
pub enum PlayError {
    #[error(transparent)]
    Gateway(#[from] tollgate_client::Error),
    #[error("the world {} exists, and these sims did not make it: its seed, players, \
        start or rules differ", quote(.0))]
    AnotherWorld(Id),
    #[error("a sim's event was rejected: {}", printable(.0))]
    Rejected(String),
}
