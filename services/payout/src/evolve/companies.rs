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
    let wages = (employee.clone(), currency.clone());
    let changed = world.companies.owe(company, wages, change);
    changed.ok_or_else(impossible)
}
