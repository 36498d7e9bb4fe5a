//! Moves are applied whole or not at all, and every asset sums to zero.
#![cfg(test)]

use proptest::{prelude::*, sample::select, test_runner::RngSeed};
use tollgate_events::{
    Amount, Id,
    ledger::{Account, AccountKind, Asset, Move},
};
use tollgate_ledger::Ledger;

const MINT: Account = Account::system("mint");
const GEM: Asset = Asset::Currency(Id::literal("gem"));
const GEM_ITEM: Asset = Asset::Item(Id::literal("gem"));

fn player(id: &'static str) -> Account {
    Account::player(&Id::literal(id))
}

fn entry(from: Account, to: Account, asset: Asset, amount: i128) -> Move {
    Move {
        from,
        to,
        asset,
        amount: Amount::whole(amount),
        reason: Id::literal("test"),
    }
}

fn all_balances(ledger: &Ledger) -> String {
    format!(
        "{:?}",
        [GEM, GEM_ITEM]
            .each_ref()
            .map(|asset| ledger.balances(asset))
    )
}

#[test]
fn a_trade_that_one_side_cannot_meet_moves_nothing() {
    let mut ledger = Ledger::default();
    ledger.post(&[entry(MINT, player("ash"), GEM, 10)]).unwrap();
    let trade = [
        entry(player("ash"), player("elm"), GEM, 10),
        entry(player("elm"), player("ash"), GEM_ITEM, 1),
    ];

    let refusal = ledger.post(&trade).unwrap_err();
    assert_eq!(refusal.to_string(), "player `elm` cannot give 1 gem");
    assert_eq!(ledger.balance(&player("ash"), &GEM), Amount::whole(10));
    assert_eq!(ledger.currencies_of(&player("elm")).count(), 0);

    ledger
        .post(&[entry(MINT, player("elm"), GEM_ITEM, 1)])
        .unwrap();
    ledger.post(&trade).unwrap();
    let ash = player("ash");
    assert_eq!(
        Vec::from_iter(ledger.currencies_of(&ash)),
        [(GEM.id(), Amount::ZERO)]
    );
    assert_eq!(
        Vec::from_iter(ledger.items_of(&ash)),
        [(GEM_ITEM.id(), Amount::whole(1))]
    );
}

#[test]
fn two_moves_cannot_spend_the_same_coins_and_none_can_be_negative() {
    let mut ledger = Ledger::default();
    ledger.post(&[entry(MINT, player("ash"), GEM, 10)]).unwrap();
    let spend = entry(player("ash"), MINT, GEM, 6);
    assert_eq!(
        ledger.post(&[spend.clone(), spend]).unwrap_err().amount,
        Amount::whole(12)
    );
    assert!(ledger.post(&[entry(MINT, player("ash"), GEM, -1)]).is_err());
}

fn any_move() -> impl Strategy<Value = Move> {
    let account = || select(vec![MINT, player("ash"), player("elm"), Account::BANK]);
    (
        account(),
        account(),
        select(vec![GEM, GEM_ITEM]),
        0..20_i128,
    )
        .prop_map(|(from, to, asset, amount)| entry(from, to, asset, amount))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn assets_sum_to_zero_and_only_system_accounts_go_below_it(
        events in prop::collection::vec(prop::collection::vec(any_move(), 0..5), 1..40),
    ) {
        let mut ledger = Ledger::default();
        for moves in events {
            let before = all_balances(&ledger);
            if ledger.post(&moves).is_err() {
                prop_assert_eq!(all_balances(&ledger), before);
            }
            for balances in [GEM, GEM_ITEM].iter().filter_map(|asset| ledger.balances(asset)) {
                prop_assert_eq!(balances.values().copied().sum::<Amount>(), Amount::ZERO);
                for (account, held) in balances {
                    prop_assert!(account.kind == AccountKind::System || *held >= Amount::ZERO);
                }
            }
        }
    }
}
