//! What a reversal undoes. The gateway, `eval`, what-if and the audit all ask here.

pub mod plan;
pub mod undo;

mod clawback;
mod history;
mod parts;

pub use clawback::is_income;
pub(crate) use history::History;
pub use parts::{is_pooling, parts};

use serde_json::json;
use tollgate_events::{
    Edition, Id,
    derived::{Derived, Effect},
    diagnose::quote,
    input::{Bought, Event, Input, Part, Reversal, Reversed, Undone},
};
use tollgate_protocol::answer::{RejectReason, Rejection};

/// Whether the logs must bear `input` out. Edition 1 took an `of` at its word, and so its exports are taken.
pub fn is_checked(input: &Input, edition: Edition) -> bool {
    match input {
        Input::ReversalOrdered(order) if edition == Edition::One => {
            order.of.as_ref().is_none_or(|of| !of.fits_edition_1())
        }
        _ => input.reversal().is_some(),
    }
}

/// `named` is the input that `order` names, or the cause of the derived event that it names.
///
/// `caused` is what progression recorded for that input, and then what payout did.
pub fn resolve(order: &Reversal, named: &Event, caused: &[Derived]) -> Result<Undone, Rejection> {
    // One night can fine every player.
    if order.event.is_some() && named.is_from_the_clock() {
        return Err(unknown(order));
    }
    select(order, &named.id, parts(&named.id, caused))
}

/// As [`resolve`], given the id and the [`parts`] of the input.
pub fn select(order: &Reversal, input: &Id, mut parts: Vec<Part>) -> Result<Undone, Rejection> {
    match &order.of {
        Some(of) => parts = named_by(of, parts).ok_or_else(|| unknown(order))??,
        None if order.event.as_ref() != Some(input) => return Err(unknown(order)),
        None => parts.retain(|part| !is_pooling(part)),
    }
    if parts.is_empty() {
        let message = format!(
            "{} moved no coins and gave no XP or goods by itself, so there is nothing to reverse",
            quote(input)
        );
        return Err(Rejection::new(RejectReason::ReversalMismatch, message));
    }
    Ok(Undone {
        event: input.clone(),
        parts,
    })
}

/// The answer where the logs do not have what `order` names.
pub fn unknown(order: &Reversal) -> Rejection {
    let message = match &order.of {
        Some(of) => format!(
            "this world has no payout, move or gain of XP with the id {}",
            of.event
        ),
        None => format!(
            "no event was sent to this world with the id {}",
            quote(order.event.as_deref().unwrap_or_default())
        ),
    };
    Rejection::new(RejectReason::UnknownEvent, message)
}

/// The part that `of` names, with any currency that it bought.
fn named_by(of: &Reversed, mut parts: Vec<Part>) -> Option<Result<Vec<Part>, Rejection>> {
    let place = parts.iter().position(|part| part.of.event == of.event)?;
    let part = &mut parts[place];
    if part.of != *of {
        let message = format!("the log has {}", json!(part.of));
        return Some(Err(Rejection::new(RejectReason::ReversalMismatch, message)));
    }
    // The reversal of the income itself reaches into the shared wallet, and the coins must not go twice.
    if is_pooling(part) {
        part.of.moves.clear();
    }
    let is_exchange = matches!(
        part.bought,
        Some(Bought::Item {
            effect: Effect::Exchange,
            ..
        })
    );
    let count = 1 + usize::from(is_exchange);
    Some(Ok(parts.into_iter().skip(place).take(count).collect()))
}
