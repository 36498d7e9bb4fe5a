//! `player.imported`. Admission has checked it against the book, which a what-if may since have changed.

use tollgate_events::{
    Id, Set,
    derived::{DerivedBody, ImportedJob, JobsImported},
    input::Import,
    ledger::{Account, OPENING},
};

use super::{Turn, coins};

/// It adds to whatever the player has done already.
pub(super) fn open(turn: &Turn, import: &Import) -> Vec<DerivedBody> {
    let Turn { rules, player, .. } = *turn;
    let still_to_buy =
        (import.slots_bought.0 as usize).saturating_sub(player.holdings.bought_slots.len());
    let bought: Vec<_> = player
        .slots_for_sale(rules)
        .take(still_to_buy)
        .map(|(id, _)| id.clone())
        .collect();
    let room = (player.slot_count(rules) + bought.len()).saturating_sub(player.slots.len());
    let is_known = |profession: &&Id| rules.professions.contains_key(*profession);
    let unslotted = import
        .professions
        .iter()
        .filter(is_known)
        .filter(|profession| !player.slots.contains(profession));
    let slotted: Vec<_> = unslotted.take(room).cloned().collect();

    let named: Set<_> = slotted
        .iter()
        .chain(import.xp.keys())
        .chain(import.masteries.keys())
        .filter(is_known)
        .collect();
    let jobs: Vec<_> = named
        .into_iter()
        .map(|profession| job(turn, import, profession))
        .collect();
    let standing = (!jobs.is_empty() || !bought.is_empty()).then_some(JobsImported {
        bought,
        slotted,
        jobs,
    });

    let balances = [(&rules.payout.currency, &import.balance)]
        .into_iter()
        .chain(&import.balances);
    let credits = balances.filter_map(|(currency, balance)| {
        coins::credit(
            turn,
            Account::system(OPENING),
            currency,
            balance.amount(),
            &Id::literal("import"),
        )
    });
    credits
        .chain(standing.map(DerivedBody::JobsImported))
        .collect()
}

fn job(turn: &Turn, import: &Import, profession: &Id) -> ImportedJob {
    let held = turn.player.job(profession);
    let xp = import
        .xp
        .get(profession)
        .copied()
        .unwrap_or_default()
        .amount();
    ImportedJob {
        profession: profession.clone(),
        xp,
        rank: turn
            .world
            .ladder()
            .newly_reached(held.rank.as_ref(), held.xp + xp)
            .last()
            .cloned(),
        mastery: import
            .masteries
            .get(profession)
            .filter(|_| {
                held.mastery_in(&turn.rules.professions[profession])
                    .is_none()
            })
            .cloned(),
    }
}
