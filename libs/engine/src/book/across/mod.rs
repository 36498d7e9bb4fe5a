//! What makes a book unable to work, where that takes more than one service's part of it to see.

mod counters;
mod goals;
mod links;
mod sims;

use tollgate_decider::{book::PartOfBook, check::known};
use tollgate_events::{
    Id,
    diagnose::{Checked, Fault},
    is_default,
};
use tollgate_payout::rules as payout;
use tollgate_progression::rules as progression;

struct Parts<'a> {
    payout: &'a payout::Rules,
    progression: progression::Rules,
}

/// Each service has admitted its own part of `book`.
pub(super) fn check(book: &str, payout: &payout::Rules) -> Checked {
    let has_own_actions = |job: &payout::Profession| {
        job.boosts().next().is_some() || job.traits.values().any(|own| !own.actions.is_empty())
    };
    // Reading the preset again is slow for a large catalogue, and most books need none of this.
    if is_default(&payout.links)
        && payout.goals.is_empty()
        && payout.loot.is_empty()
        && !payout.professions.values().any(has_own_actions)
    {
        return Ok(());
    }
    let parts = Parts {
        payout,
        progression: progression::Rules::read(book)?,
    };
    links::all(&parts)?;
    sims::all(payout)?;
    goals::all(&parts)
}

impl Parts<'_> {
    fn preset(&self) -> &progression::Preset {
        &self.progression.preset
    }

    fn item(&self, id: &Id, path: &[&str]) -> Checked {
        known(&self.payout.items, id, "item", path)
    }

    fn skill(&self, id: &Id, path: &[&str]) -> Checked {
        known(&self.preset().skills, id, "skill", path)
    }

    /// Moves a fault from the preset in force to wherever the book has that entry of one of its tables.
    fn in_preset(&self, entry: &[&str], fault: Fault) -> Fault {
        let key = self
            .progression
            .key_of(entry.iter().map(|key| String::from(*key)).collect());
        key.iter().rev().fold(fault, |fault, key| fault.under(key))
    }
}
