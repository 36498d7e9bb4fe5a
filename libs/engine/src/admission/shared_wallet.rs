//! No book may leave the coins of a shared wallet out of everyone's reach.

use serde_json::json;
use tollgate_events::{
    Edition, Id,
    diagnose::quote,
    input::{Input, PayoutInput},
};
use tollgate_protocol::answer::{RejectReason, Rejection};

use crate::book::{Book, Overlay};

/// Rejects a book that drops the shared wallet of the one before it. Edition 1 took such books.
pub(super) fn check_kept(before: &Book, after: &Book, edition: Edition) -> Result<(), Rejection> {
    let Some(wallet) = dropped(before, after).filter(|_| edition > Edition::One) else {
        return Ok(());
    };
    let message = format!(
        "payout.shared_wallet: nobody could spend the coins in {} if the book dropped it; keep the key, or \
         import the players into a new world with the balance that each is to have",
        quote(&wallet)
    );
    Err(Rejection::new(RejectReason::InvalidRules, message))
}

/// Mends books that edition 1 scheduled, in order, so that none drops a shared wallet when its time comes.
pub(super) fn keep_through<'a>(current: &Book, overlays: impl Iterator<Item = &'a mut Overlay>) {
    let mut book = current.clone();
    for overlay in overlays {
        if let Ok(after) = book.overlaid_as_admitted(overlay)
            && let Some(wallet) = dropped(&book, &after)
        {
            overlay.entry("payout").or_insert_with(|| json!({}))["shared_wallet"] = json!(wallet);
        }
        book = book.overlaid_as_admitted(overlay).unwrap_or(book);
    }
}

/// A new kind of input for payout counts until it is listed here.
pub(super) fn can_bring_coins(input: &Input) -> bool {
    use PayoutInput::*;

    input.for_payout().is_some_and(|input| {
        !matches!(
            input,
            RulesPublished(_)
                | DayBegan(_)
                | PlayerJoined(_)
                | PlayerActive(_)
                | PlayerLeft(_)
                | ProfessionSelected(_)
                | ProfessionDropped(_)
                | CoinsSpent(_)
        )
    })
}

fn dropped(before: &Book, after: &Book) -> Option<Id> {
    let wallet_of = |book: &Book| book.payout_rules().ok()?.payout.shared_wallet;
    wallet_of(before).filter(|_| wallet_of(after).is_none())
}
