//! What faucets paid out on each day: in all, and by faucet, key and player. Alerts compare these sums.

use smol_str::SmolStr;
use tollgate_events::{
    Amount, Id, Map, Timestamp,
    derived::{Derived, DerivedBody},
    input::Record,
    ledger::{AccountKind, CoinMove, OPENING},
};

use super::{flow::debtor, fold::ENTRY_BYTES, holder::Holder, quarter::quarter_of};
use crate::{
    database::Transaction,
    error::Error,
    rows::{execute, row},
};

/// The family of faucets that pay out at a sender's word.
const GRANTS: &str = "grant:";

row! {
    /// Only SQL knows the world's zone, and so which day a quarter hour is in.
    struct FaucetRow {
        world: Id,
        quarter: Timestamp,
        currency: Id,
        kind: &'static str,
        subject: SmolStr,
        amount: Amount,
        received_at: Timestamp,
    }
}

/// Where some coins came from and went. A move is added to one sum, and is split by kind once for the whole batch.
#[derive(PartialEq, Eq, Hash)]
struct Route {
    world: Id,
    quarter: Timestamp,
    currency: Id,
    faucet: SmolStr,
    key: Option<Id>,
    player: Option<Id>,
}

/// An amount, and when the last input that added to it was received.
type Sum = (Amount, Timestamp);

#[derive(Default)]
pub(super) struct FaucetDays(Map<Route, Sum>);

impl FaucetDays {
    pub(super) fn add(&mut self, input: &Record, derived: &Derived, moves: &[CoinMove]) {
        // What staff take back or restore must neither hide an alert nor raise one.
        if matches!(derived.body, DerivedBody::CoinsRecovered(_)) {
            return;
        }
        for entry in moves.iter().filter(|entry| is_from_faucet(entry)) {
            let is_grant = entry.from.owner.starts_with(GRANTS);
            let holder = Holder::of(&entry.to, derived.player.as_ref());
            let route = Route {
                world: derived.world.clone(),
                quarter: quarter_of(derived.at),
                currency: entry.currency.clone(),
                faucet: entry.from.owner.clone(),
                key: input.key.as_ref().filter(|_| is_grant).cloned(),
                player: holder.map(|holder| holder.player.into_owned()),
            };
            add_to(&mut self.0, route, (entry.amount, input.received_at));
        }
    }

    pub(super) fn held_bytes(&self) -> usize {
        self.0.len() * ENTRY_BYTES
    }

    /// The worlds must have their rows.
    pub(super) async fn write(self, transaction: &Transaction<'_>) -> Result<(), Error> {
        let mut sums = Map::default();
        for (route, sum) in &self.0 {
            let subjects = [
                ("total", Some("")),
                ("faucet", Some(route.faucet.as_str())),
                ("key", route.key.as_deref()),
                ("player", route.player.as_deref()),
            ];
            for (kind, subject) in subjects {
                if let Some(subject) = subject {
                    let whose = (&route.world, route.quarter, &route.currency, kind, subject);
                    add_to(&mut sums, whose, *sum);
                }
            }
        }
        let rows = Vec::from_iter(sums.into_iter().map(
            |((world, quarter, currency, kind, subject), (amount, received_at))| FaucetRow {
                world: world.clone(),
                quarter,
                currency: currency.clone(),
                kind,
                subject: subject.into(),
                amount,
                received_at,
            },
        ));
        execute(
            transaction,
            include_str!("sql/upsert_faucet_days.sql"),
            &rows,
        )
        .await
    }
}

/// An imported balance and a debt come out of system accounts too, and are no faucets.
fn is_from_faucet(CoinMove { from, amount, .. }: &CoinMove) -> bool {
    from.kind == AccountKind::System
        && *amount > Amount::ZERO
        && from.owner != OPENING
        && debtor(from).is_none()
}

fn add_to<K: Eq + std::hash::Hash>(sums: &mut Map<K, Sum>, key: K, (amount, received_at): Sum) {
    let sum = sums.entry(key).or_insert((Amount::ZERO, received_at));
    *sum = (sum.0 + amount, sum.1.max(received_at));
}
