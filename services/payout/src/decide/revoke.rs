//! A refund takes away what is left of what was bought.

use tollgate_events::{
    Count, Id, Timestamp,
    derived::{CompanyClosed, DerivedBody, Effect, Employment, Revocation, Slot},
    input::Bought,
};

use super::{companies, deal::Deal};

/// `order` is the id of the input that bought them.
pub(super) fn goods(deal: &mut Deal, player: &Id, bought: &Bought, order: &Id, at: Timestamp) {
    match bought {
        Bought::Item {
            item,
            effect,
            count,
        } => {
            let revocation = Revocation {
                item: item.clone(),
                effect: *effect,
                count: *count,
                order: order.clone(),
                level: None,
                until: None,
            };
            revoke_item(deal, player, revocation, at);
        }
        Bought::Charter { company } => close_company(deal, player, company),
    }
}

fn revoke_item(deal: &mut Deal, id: &Id, mut revocation: Revocation, at: Timestamp) {
    let world = deal.world;
    let player = &world.players[id];
    let effect = revocation.effect;
    if !player.holds(&revocation.item, effect, &revocation.order, at) {
        return;
    }
    if effect == Effect::RevealToken {
        let left = player.holdings.reveal_tokens.left_of(&revocation.order);
        revocation.count = left.and_then(Count::unless_one);
    }
    if effect.is_timed() {
        let mut timer = player.timer(effect).clone();
        timer.take_back(&revocation.order, at);
        let rest = timer.last_after(player.as_of(at));
        revocation.until = rest.map(|rest| rest.until);
        revocation.level = rest.and_then(|rest| rest.level);
    }
    deal.push(id, DerivedBody::ItemRevoked(revocation));
    let are_all_taken = player.slots.len() >= player.slot_count(&world.rules);
    if effect == Effect::Slot
        && are_all_taken
        && let Some(last) = player.slots.last()
    {
        let profession = last.clone();
        deal.push(id, DerivedBody::SlotEmptied(Slot { profession }));
    }
}

/// Its employees earned their wages, and so are paid first.
fn close_company(deal: &mut Deal, founder: &Id, id: &Id) {
    let world = deal.world;
    let Some(company) = world.companies.get(id) else {
        return;
    };
    for (employee, payslip) in companies::payroll(world, id).unwrap_or_default() {
        deal.push(employee.as_ref().unwrap_or(founder), payslip);
    }
    let employees = company.employees.iter();
    for (employee, _) in employees.filter_map(|number| world.players.get_index(*number)) {
        let post = Employment {
            company: id.clone(),
            profession: company.profession.clone(),
        };
        deal.push(employee, DerivedBody::EmploymentEnded(post));
    }
    let company = id.clone();
    deal.push(
        founder,
        DerivedBody::CompanyClosed(CompanyClosed { company }),
    );
}
