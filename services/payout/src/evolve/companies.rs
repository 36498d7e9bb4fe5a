use tollgate_decider::decision::Impossible;
use tollgate_events::{Amount, Id, diagnose::quote};

use crate::state::World;

/// Changes what a company owes an employee.
pub(super) fn owe(
    world: &mut World,
    company: &Id,
    employee: &Id,
    currency: &Id,
    change: Amount,
) -> Result<(), Impossible> {
    let impossible = || {
        Impossible(format!(
            "company {} cannot owe {} that",
            quote(company),
            quote(employee)
        ))
    };
    let owed = &mut world
        .companies
        .get_mut(company)
        .ok_or_else(impossible)?
        .owed;
    let key = (employee.clone(), currency.clone());
    let total = owed.remove(&key).unwrap_or_default() + change;
    if total < Amount::ZERO {
        return Err(impossible());
    }
    if total > Amount::ZERO {
        owed.insert(key, total);
    }
    Ok(())
}
