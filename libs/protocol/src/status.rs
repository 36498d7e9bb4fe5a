//! How far each service has come: the reply to `GET /v1/status`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_events::Id;

/// Each partition's position, and how far each service has come.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct StackStatus {
    /// Whether every service is running and reports no problem.
    pub healthy: bool,
    pub partitions: Vec<PartitionStatus>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct PartitionStatus {
    pub partition: u16,
    pub worlds: usize,
    /// How many inputs are stored.
    pub position: u64,
    pub services: Vec<ServiceStatus>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ServiceStatus {
    pub service: Id,
    /// The last input whose results it has stored. Null when no instance answers.
    pub position: Option<u64>,
    pub lag: Option<u64>,
    /// What holds it up, if anything does.
    pub problem: Option<String>,
}

/// Once it has passed an input, payout's and progression's results show in SQL.
pub const PROJECTOR: &str = "projector";
/// The same for the town's. It has a cursor of its own, so that a stopped town holds up no wallet.
pub const TOWN_PROJECTOR: &str = "town_projector";
