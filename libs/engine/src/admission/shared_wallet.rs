//! No book may leave the coins of a shared wallet out of everyone's reach.
//!
//! Admission knows no balances. Before a book drops the wallet, payout is asked whether it is empty, and the answer
//! holds for as long as no input that can bring coins is stored.

use serde_json::json;
use tollgate_events::{
    Edition, Id,
    diagnose::quote,
    input::{Input, PayoutInput},
};
use tollgate_protocol::answer::{RejectReason, Rejection};

use super::{Admission, Candidate, world::World};
use crate::book::{Book, Overlay};

/// Whether a world's shared wallet is empty, to be asked of a payout that has answered every stored input.
#[derive(Clone, Copy)]
pub struct WalletQuestion {
    incomes: u64,
}

impl Admission {
    /// For a book of a world that exists.
    pub fn wallet_question(&self, candidate: &Candidate) -> Option<WalletQuestion> {
        let world = self.worlds.get(&candidate.event.world)?;
        matches!(candidate.event.body, Input::RulesPublished(_)).then_some(WalletQuestion {
            incomes: world.books.incomes,
        })
    }
}

impl Candidate {
    pub fn answer(&mut self, question: WalletQuestion, is_empty: bool) {
        self.wallet = Some((question, is_empty));
    }

    /// Whether it would drop the shared wallet, and payout has not been asked.
    pub(super) fn needs_wallet_in(&self, world: &World) -> bool {
        let before = &world.books.current;
        let drops_it = |after: Book| dropped_in(world.edition, before, &after).is_some();
        matches!(self.event.body, Input::RulesPublished(_))
            && self.wallet.is_none()
            && before.shared_wallet().is_some()
            && self
                .book_in(world)
                .is_ok_and(|after| after.is_some_and(drops_it))
    }

    /// Rejects its `book` if that drops a shared wallet which may hold coins or a debt.
    pub(super) fn check_wallet_in(&self, world: &World, book: &Book) -> Result<(), Rejection> {
        let Some(wallet) = dropped_in(world.edition, &world.books.current, book) else {
            return Ok(());
        };
        let advice = match self.wallet {
            Some((asked, true)) if asked.incomes == world.books.incomes => return Ok(()),
            Some((_, false)) => {
                "keep the key, or first spend all that it holds and repay what it owes"
            }
            _ => "it may have earned some just now, so send the book again while nobody plays",
        };
        Err(rejection(&wallet, advice))
    }
}

/// Coins may come before a scheduled book's time does, so it cannot drop even a wallet that is empty now.
pub(super) fn check_scheduled(
    before: &Book,
    after: &Book,
    edition: Edition,
) -> Result<(), Rejection> {
    let advice = "keep the key in a scheduled book, and drop it with one that is published at once";
    dropped_in(edition, before, after).map_or(Ok(()), |wallet| Err(rejection(&wallet, advice)))
}

fn rejection(wallet: &Id, advice: &str) -> Rejection {
    let message = format!(
        "payout.shared_wallet: nobody could spend the coins in {} if the book dropped it; {advice}",
        quote(wallet)
    );
    Rejection::new(RejectReason::InvalidRules, message)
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

    input
        .for_payout()
        .is_some_and(|input| !matches!(input, PlayerJoined(_) | PlayerActive(_) | PlayerLeft(_)))
}

/// Edition 1 let any book drop it.
fn dropped_in(edition: Edition, before: &Book, after: &Book) -> Option<Id> {
    dropped(before, after).filter(|_| edition > Edition::One)
}

fn dropped(before: &Book, after: &Book) -> Option<Id> {
    before
        .shared_wallet()
        .filter(|_| after.shared_wallet().is_none())
}
