//! Holds: coins and goods that are set aside, and then captured or released.

use tollgate_events::{
    Amount, Id,
    derived::{Closure, DerivedBody, HoldOpened, Refusal, refuse},
    input::{Capture, HoldRequest, Lot},
    ledger::{Account, Party, Postings},
    limits,
};

use super::{deal::Deal, transactions};
use crate::state::escrow::{List, Terms};

pub(super) fn open(deal: &mut Deal, player: &Id, request: &HoldRequest) -> Result<(), Refusal> {
    deal.check_room(player, List::Holds, (limits::OPEN_DEALS, "holds"))?;
    let lots = deal.pick(
        &Account::player(player),
        &Account::escrow(player),
        &request.lots,
    )?;
    deal.gather(player, &lots)?;
    let opened = HoldOpened {
        hold: deal.event.id.clone(),
        reason: request.reason.clone(),
        lots,
        until: deal.deadline(request.duration_s),
    };
    deal.push(player, DerivedBody::HoldOpened(opened));
    Ok(())
}

pub(super) fn release(deal: &mut Deal, id: &Id) -> Result<(), Refusal> {
    let open = deal.find_own(id, List::Holds)?;
    deal.close(id, open, Closure::Released);
    Ok(())
}

pub(super) fn capture(
    deal: &mut Deal,
    Capture {
        hold: id,
        to,
        amount,
    }: &Capture,
) -> Result<(), Refusal> {
    let open = deal.find_own(id, List::Holds)?;
    deal.check_running(id, open)?;
    let Terms::Hold(hold) = &open.terms else {
        unreachable!("it was found among the holds");
    };
    to.iter()
        .try_for_each(|to| transactions::check_known(deal, to))?;
    let from = Account::player(&open.owner);
    let to = to
        .as_ref()
        .map_or_else(|| Account::system_for("spend", &hold.reason), Party::target);
    transactions::check_differ(&from, &to)?;
    let lots = match (*amount, hold.lots.as_slice()) {
        (None, lots) => lots.to_vec(),
        (Some(amount), [lot]) => vec![part_of(id, lot, amount)?],
        (Some(_), _) => return Err(refuse::hold_has_lots(id)),
    };
    deal.close(id, open, Closure::Captured);
    let postings = Postings::of(&from, &to, &lots, &hold.reason);
    transactions::settle(deal, &open.owner, &hold.reason, postings)
}

fn part_of(hold: &Id, lot: &Lot, amount: Amount) -> Result<Lot, Refusal> {
    if amount > lot.amount {
        return Err(refuse::over_hold(hold, lot.amount));
    }
    match &lot.item {
        Some(item) if !amount.is_whole() => Err(refuse::hold_has_items(item)),
        _ => Ok(Lot {
            amount,
            ..lot.clone()
        }),
    }
}
