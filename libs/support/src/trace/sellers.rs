//! Who is shown as having given fair value.

use tollgate_events::{Amount, Map, Set, ledger::Account};

use super::Trace;

/// Those whom nothing traced reached but for fair value, and who keep all of that.
///
/// `charged` cannot tell, since it is zero again after a clawback.
pub fn honest_sellers(trace: &Trace) -> Set<&Account> {
    let mut spared = Map::<_, Amount>::default();
    for taking in &trace.spared {
        let lot = &taking.lot;
        let key = (
            taking.from.source(),
            [&lot.currency, &lot.item, &lot.instance],
        );
        *spared.entry(key).or_default() += lot.amount;
    }
    let sellers = trace
        .accounts
        .iter()
        .filter(|row| row.earned > Amount::ZERO);
    let mut honest = Set::from_iter(sellers.map(|row| &row.account));
    for row in &trace.accounts {
        let key = (
            row.account.clone(),
            [&row.currency, &row.item, &row.instance],
        );
        if row.came > Amount::ZERO || row.earned > spared.get(&key).copied().unwrap_or_default() {
            honest.swap_remove(&row.account);
        }
    }
    honest
}
