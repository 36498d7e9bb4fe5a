//! `player.imported`. Admission has checked it against the book, which a what-if may since have changed.

use tollgate_events::{
    Amount, Id, Set,
    derived::{DerivedBody, ImportedJob, JobsImported},
    input::{Import, Lot},
    ledger::{Account, Asset, GoodsMove, OPENING},
};

use super::{Turn, coins, deal::Deal, deliveries, pooling, reversals::recovered};

/// It adds to whatever the player has done already.
pub(super) fn open(turn: &Turn, import: &Import) -> Vec<DerivedBody> {
    let Turn { rules, player, .. } = *turn;
    let import = &*import.given();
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
    balances
        .flat_map(|(currency, balance)| open_wallet(turn, currency, balance.amount()))
        .flatten()
        .chain(standing.map(DerivedBody::JobsImported))
        .chain(inventory(turn, import))
        .collect()
}

/// An instance whose id is taken is refused by itself, since the rest of the import stands.
fn inventory(turn: &Turn, import: &Import) -> impl Iterator<Item = DerivedBody> + use<> {
    let named = import.instances.iter().map(|(id, instance)| {
        (
            Lot::goods(&instance.item, 1, Some(id)),
            instance.properties.as_ref(),
        )
    });
    let counted = import
        .items
        .iter()
        .map(|(item, count)| (Lot::goods(item, count.0, None), None));
    let mut deal = Deal::new(turn.world, turn.event);
    let opening = Account::system(OPENING);
    for (lot, properties) in named.chain(counted) {
        if let Err(refusal) = deal.give_goods(
            &opening,
            turn.id,
            (&lot, properties),
            &Id::literal("import"),
        ) {
            deal.push(turn.id, DerivedBody::RequestRefused(refusal));
        }
    }
    for (item, count) in import.item_debts.iter().filter(|(_, count)| count.0 > 0) {
        let debt = GoodsMove {
            from: Account::debt_of(turn.id),
            to: opening.clone(),
            item: item.clone(),
            count: *count,
            instance: None,
            reason: Id::literal("import"),
        };
        deal.push(turn.id, DerivedBody::GoodsRecovered(debt));
    }
    let owed = import.item_debts.keys();
    let owed = owed.map(|item| (turn.id.clone(), Asset::Item(item.clone())));
    deliveries::settle(&mut deal, turn.rules, owed.collect());
    deal.events.into_iter().map(|(_, body)| body)
}

/// A balance below zero is a debt of the wallet that the player spends from. What that holds repays it at once.
fn open_wallet(turn: &Turn, currency: &Id, balance: Amount) -> [Option<DerivedBody>; 2] {
    let opening = Account::system(OPENING);
    if balance >= Amount::ZERO {
        let reason = Id::literal("import");
        return [
            coins::credit(turn, opening, currency, balance, &reason),
            None,
        ];
    }
    let debtor = turn.rules.payout.shared_wallet.as_ref().unwrap_or(turn.id);
    let wallet = Account::player(debtor);
    let repaid = turn.world.balance(&wallet, currency).min(-balance);
    [
        recovered(
            Account::debt_of(debtor),
            opening,
            currency,
            -balance,
            "import",
        ),
        pooling::repayment(debtor, currency, repaid),
    ]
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
