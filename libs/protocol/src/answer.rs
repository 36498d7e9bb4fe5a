//! What the gateway says about the events that it is sent.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_events::{
    Id, codes,
    diagnose::{Fault, FaultKind, quote},
};

codes! {
    #[derive(JsonSchema)]
    pub enum Status {
        Accepted = "accepted",
        Duplicate = "duplicate",
        Rejected = "rejected",
    }
}

codes! {
    /// Why an event was not stored.
    #[derive(JsonSchema)]
    pub enum RejectReason {
        Malformed = "malformed",
        TooLarge = "too_large",
        TooDeep = "too_deep",
        UnknownType = "unknown_type",
        UnknownField = "unknown_field",
        MissingField = "missing_field",
        InvalidValue = "invalid_value",
        Forbidden = "forbidden",
        UnknownWorld = "unknown_world",
        IdReused = "id_reused",
        WorldExists = "world_exists",
        WorldClosed = "world_closed",
        AlreadyImported = "already_imported",
        InTheFuture = "in_the_future",
        NotManualClock = "not_manual_clock",
        InvalidRules = "invalid_rules",
        OverDailyCap = "over_daily_cap",
        GrantsPaused = "grants_paused",
        NeedsApproval = "needs_approval",
        UnknownPlayer = "unknown_player",
        UnknownEvent = "unknown_event",
        ReversalMismatch = "reversal_mismatch",
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{reason}: {message}")]
pub struct Rejection {
    pub reason: RejectReason,
    pub message: String,
}

impl Rejection {
    pub fn new(reason: RejectReason, message: impl Into<String>) -> Self {
        Self {
            reason,
            message: message.into(),
        }
    }

    pub fn world_closed(world: &Id) -> Self {
        Self::new(
            RejectReason::WorldClosed,
            format!(
                "the world {} is closed, and takes no more events",
                quote(world)
            ),
        )
    }

    /// Until a fork is whole, it is as if there were no such world.
    pub fn half_forked(world: &Id) -> Self {
        let message = format!(
            "the world {} is a fork that is not whole yet; the request that began it finishes it, if it is sent again",
            quote(world)
        );
        Self::new(RejectReason::UnknownWorld, message)
    }

    pub fn unknown_world(world: &Id) -> Self {
        let message = format!(
            "there is no world {}; `world.created` makes one",
            quote(world)
        );
        Self::new(RejectReason::UnknownWorld, message)
    }
}

impl From<Fault> for Rejection {
    fn from(fault: Fault) -> Self {
        let reason = match fault.kind {
            FaultKind::Syntax => RejectReason::Malformed,
            FaultKind::UnknownKey => RejectReason::UnknownField,
            FaultKind::MissingKey => RejectReason::MissingField,
            FaultKind::Value => RejectReason::InvalidValue,
        };
        Self::new(reason, fault.to_string())
    }
}

/// What became of one event.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verdict {
    Accepted,
    Duplicate,
    Rejected(Rejection),
}

/// A [`Verdict`] as it is sent.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Answer {
    /// Null when the event was too broken to have one.
    pub id: Option<Id>,
    pub status: Status,
    /// Text rather than a [`RejectReason`], so that a client can show a reason newer than itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// Where a rejected event starts in its body or file, from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
}

impl Answer {
    pub fn new(id: Option<Id>, line: u64, verdict: Verdict) -> Self {
        let plain = |status| Self {
            id,
            status,
            reason: None,
            message: None,
            line: None,
        };
        match verdict {
            Verdict::Accepted => plain(Status::Accepted),
            Verdict::Duplicate => plain(Status::Duplicate),
            Verdict::Rejected(Rejection { reason, message }) => Self {
                reason: Some(reason.to_string()),
                message: Some(message),
                line: Some(line),
                ..plain(Status::Rejected)
            },
        }
    }
}

/// The reply to `POST /v1/events`.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Answers {
    pub results: Vec<Answer>,
    /// For each partition that the request reached, an input position at or past all of its events.
    pub positions: Vec<PartitionPosition>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
pub struct PartitionPosition {
    pub partition: u16,
    pub position: u64,
    /// Whether the town service may have results for any of the events.
    #[serde(default)]
    pub town: bool,
}
