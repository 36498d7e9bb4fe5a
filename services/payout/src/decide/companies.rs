//! Companies: founding, employment, shifts and payroll.

use tollgate_decider::is_outdated;
use tollgate_events::{
    Amount, Id,
    derived::{
        CompanyOpened, DerivedBody, Employment, Explanation, Payslip, Refusal, ShiftChanged, refuse,
    },
    input::Founding,
    ledger::Account,
};

use super::{Addressed, Decision, Turn, coins};
use crate::state::{Company, World};

pub(super) fn found(turn: &Turn, Founding { company, charter }: &Founding) -> Decision {
    let rules = turn.rules;
    let Some((_, profession)) = rules.charters().find(|(known, _)| *known == charter) else {
        let known = rules.charters().map(|(charter, _)| charter);
        return Err(refuse::unknown_charter(charter).suggesting(charter, known));
    };
    if turn.world.companies.get(company).is_some() {
        return Err(refuse::company_exists(company));
    }
    let hired = hire(turn, company, profession)?;
    let cost = rules.payout.companies.founding_cost.amount();
    let reason = Id::literal("charter");
    let paid = coins::charge(
        turn,
        Account::system("charters"),
        &rules.payout.currency,
        cost,
        &reason,
    )?;

    let labour_revenue = rules
        .professions
        .get(profession)
        .is_some_and(|entry| entry.earns_coins);
    let opened = DerivedBody::CompanyOpened(CompanyOpened {
        company: company.clone(),
        charter: charter.clone(),
        profession: profession.clone(),
        labour_revenue,
        explanation: if labour_revenue {
            Explanation::default()
        } else {
            CompanyOpened::no_labour_revenue(charter)
        },
    });
    Ok([Some(opened), paid, Some(hired)]
        .into_iter()
        .flatten()
        .collect())
}

pub(super) fn join(turn: &Turn, id: &Id) -> Decision {
    Ok(vec![hire(turn, id, &known(turn.world, id)?.profession)?])
}

pub(super) fn leave(turn: &Turn, id: &Id) -> Decision {
    let company = known(turn.world, id)?;
    if turn.player.job(&company.profession).employer.as_ref() != Some(id) {
        return Err(refuse::not_employed(id));
    }
    let owed = payslips(id, company.owed_to(turn.id));
    let ended = DerivedBody::EmploymentEnded(Employment {
        company: id.clone(),
        profession: company.profession.clone(),
    });
    Ok(owed.map(|(_, payslip)| payslip).chain([ended]).collect())
}

/// Clocking in twice is no fault: the player is where they asked to be.
pub(super) fn clock(turn: &Turn, clocked_in: bool) -> Vec<DerivedBody> {
    Vec::from_iter(
        (turn.player.clocked_in != clocked_in)
            .then_some(DerivedBody::ShiftChanged(ShiftChanged { clocked_in })),
    )
}

pub(super) fn log_out(turn: &Turn) -> Vec<DerivedBody> {
    let Turn {
        world,
        event,
        player,
        now,
        ..
    } = *turn;
    if event.is_from_another_server_than(player.server.as_ref())
        || is_outdated(now, player.joined_at, world.clock)
    {
        Vec::new()
    } else {
        clock(turn, false)
    }
}

pub(super) fn payroll(world: &World, id: &Id) -> Result<Addressed, Refusal> {
    Ok(payslips(id, known(world, id)?.owed.iter()).collect())
}

pub(super) fn midnight_payroll(world: &World) -> Addressed {
    if world.rules.payout.companies.payroll_at_midnight {
        all_payrolls(world)
    } else {
        Vec::new()
    }
}

pub(super) fn all_payrolls(world: &World) -> Addressed {
    world
        .companies
        .owing()
        .flat_map(|(id, company)| payslips(id, company.owed.iter()))
        .collect()
}

fn payslips<'a>(
    id: &Id,
    owed: impl Iterator<Item = (&'a (Id, Id), &'a Amount)>,
) -> impl Iterator<Item = (Option<Id>, DerivedBody)> {
    owed.map(|((employee, currency), amount)| {
        let payslip = Payslip {
            company: id.clone(),
            amount: *amount,
            currency: currency.clone(),
        };
        (Some(employee.clone()), DerivedBody::PayslipIssued(payslip))
    })
}

fn hire(turn: &Turn, company: &Id, profession: &Id) -> Result<DerivedBody, Refusal> {
    match &turn.player.job(profession).employer {
        Some(employer) => Err(refuse::already_employed(employer, profession)),
        None => Ok(DerivedBody::EmploymentBegan(Employment {
            company: company.clone(),
            profession: profession.clone(),
        })),
    }
}

fn known<'a>(world: &'a World, id: &Id) -> Result<&'a Company, Refusal> {
    let unknown = || refuse::unknown_company(id);
    world.companies.get(id).ok_or_else(unknown)
}
