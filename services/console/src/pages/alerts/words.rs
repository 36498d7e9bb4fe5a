//! How both pages name an alert.

use maud::{Markup, html};
use tollgate_support::alerts::{Alert, AlertKind, AlertReason};

use crate::{
    format::{float, rounded},
    widgets::badge,
};

pub(super) fn title(alert: &Alert) -> String {
    let subject = alert.subject.as_deref().unwrap_or_default();
    match alert.kind {
        AlertKind::Total => "All faucets".into(),
        AlertKind::Faucet => format!("Faucet {subject}"),
        AlertKind::Key => format!("Key {subject}"),
        AlertKind::Player => format!("Player {subject}"),
    }
}

pub(super) fn why(alert: &Alert) -> Markup {
    html! {
        @match (alert.reason, alert.daily_limit, alert.usual) {
            (AlertReason::Limit, Some(limit), _) => { "Past the limit of " (rounded(limit)) }
            (_, _, Some(usual)) => {
                (format!("{:.0}", float(alert.amount) / float(usual))) " times the usual " (rounded(usual))
            }
            _ => { "New, and over " (rounded(alert.threshold)) }
        }
    }
}

pub(super) fn status(alert: &Alert) -> Markup {
    if alert.closed {
        badge("", "closed")
    } else {
        badge("bad", "open")
    }
}
