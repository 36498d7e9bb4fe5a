//! Folds an input and what was recorded for it. Nothing here judges a request or works out an amount.

mod abilities;
mod action;
mod companies;
mod escrow;
mod forget;
mod goods;
mod groups;
mod import;
mod input;
mod reversals;
mod shop;

use tollgate_decider::decision::Impossible;
use tollgate_events::{
    Day, Id,
    derived::{BareDerived, DerivedBody, PayoutDerived, Payslip},
    diagnose::quote,
    input::{Event, Input},
    ledger::{AccountKind, Move},
};

use self::companies::owe;
use crate::{
    decide::TRANSFER,
    state::{Group, World},
};

pub(crate) fn fold(
    world: &mut World,
    event: &Event,
    recorded: &[BareDerived],
) -> Result<(), Impossible> {
    if matches!(
        event.body,
        Input::WorldCreated(_) | Input::RulesPublished(_)
    ) {
        world.land.planes.adopt(world.rules.payout.aliases.as_ref());
    }
    let sender = input::fold(world, event);
    world.land.placements.evolve(
        (event, recorded),
        &mut world.land.planes,
        &world.rules.catalogue,
        world.rules.payout.placed_blocks,
        world.rules.edition(),
    );
    for derived in recorded {
        let mut moves = derived.moves();
        if matches!(derived.body, DerivedBody::PayoutIssued(_)) {
            world.ledger.post(&moves)?;
        } else {
            moves.iter_mut().for_each(forget::reasons);
            world.ledger.post(&moves)?;
            goods::fold(world, derived, &moves)?;
        }
        if world.boards.are_read() {
            note_other_wallets(world, event, &moves);
        }
        action::fold_ground(world, event, derived);
        match (&derived.body, &derived.player) {
            (DerivedBody::RushBegan(rush), _) => action::fold_rush(world, rush, derived.at),
            (DerivedBody::RequestRefused(_), _) => {}
            // Its player may be new until the move that follows.
            (DerivedBody::InstanceMade(made), _) => {
                world.instances.make(made, world.escrow.serial())?
            }
            (_, Some(id)) => {
                let number = sender
                    .filter(|_| derived.player == event.player)
                    .or_else(|| world.players.get_index_of(id));
                let number = number.ok_or_else(|| Impossible::never_seen(id))?;
                let jobs_before = world.players[number].jobs.count();
                fold_derived(world, event, (number, id), derived)?;
                let new_jobs = world.players[number].jobs.iter().skip(jobs_before);
                for (profession, _) in new_jobs {
                    world.professions_held.insert(profession.clone());
                }
                world.boards.note_change(number);
            }
            (body, None) => {
                return Err(Impossible::no_player(body.type_name()));
            }
        }
    }
    if matches!(event.body, Input::WorldClosed(_)) {
        forget::close(world);
    }
    Ok(())
}

/// Tells the leaderboards of each wallet that `moves` change, but for the sender's, which they know of.
fn note_other_wallets(world: &mut World, event: &Event, moves: &[Move]) {
    for account in moves.iter().flat_map(|entry| [&entry.from, &entry.to]) {
        let owner = account.owner.as_str();
        if account.kind == AccountKind::Player
            && event.player.as_deref() != Some(owner)
            && let Some(number) = world.players.get_index_of(owner)
        {
            world.boards.note_change(number);
        }
    }
}

fn fold_derived(
    world: &mut World,
    event: &Event,
    (number, id): (usize, &Id),
    derived: &BareDerived,
) -> Result<(), Impossible> {
    use PayoutDerived::*;

    let player = &mut world.players[number];
    match derived
        .body
        .for_payout()
        .ok_or_else(|| Impossible::foreign(&derived.body))?
    {
        PayoutIssued(receipt) => {
            let Input::ActionPerformed(action) = &event.body else {
                return Err(Impossible(format!(
                    "event {} was paid but is no action",
                    quote(&event.id)
                )));
            };
            action::fold_payout(world, number, action, receipt, derived.at);
            if let Some(company) = &receipt.company {
                owe(world, company, id, &receipt.currency, receipt.net)?;
            }
        }
        PayslipIssued(Payslip {
            company,
            amount,
            currency,
        }) => owe(world, company, id, currency, -*amount)?,
        XpGained(gained) => player.job_mut(&gained.profession).xp += gained.amount,
        RankReached(reached) | RankKept(reached) | RankLost(reached) => {
            player.job_mut(&reached.profession).rank = Some(reached.rank.clone())
        }
        SlotFilled(slot) => {
            player.job_mut(&slot.profession);
            player.slots.reserve_exact(1);
            player.slots.push(slot.profession.clone());
        }
        SlotEmptied(slot) => {
            player
                .slots
                .retain(|profession| *profession != slot.profession);
            if let Input::ProfessionDropped(_) = event.body
                && let Some(cooldown_s) = world.rules.payout.slots.change_cooldown_s
            {
                let cooldown = &mut player.holdings.job_change;
                cooldown.start(derived.at, derived.at.plus_s(cooldown_s));
            }
        }
        MasteryGained(gained) => {
            player.job_mut(&gained.profession).mastery = Some(gained.mastery.clone())
        }
        JobsImported(imported) => import::fold(player, imported),
        ItemPurchased(purchase) => {
            shop::fold_purchase(player, &event.id, purchase, derived.at, world.clock);
            shop::count_purchase(world, number, purchase, derived.at);
        }
        CompanyOpened(opened) => world.companies.found(&opened.company, &opened.profession),
        EmploymentBegan(post) => {
            player.job_mut(&post.profession).employer = Some(post.company.clone());
            world.companies.hire(&post.company, number);
        }
        EmploymentEnded(post) => {
            player.job_mut(&post.profession).employer = None;
            world.companies.dismiss(&post.company, number);
        }
        ShiftChanged(shift) => player.clocked_in = shift.clocked_in,
        ZoneEntered(entered) => player.zone = entered.zone,
        ZonesRevealed(_) => {
            let used = player.holdings.reveal_tokens.use_one();
            used.ok_or_else(|| Impossible(format!("{} had no reveal token", quote(id))))?;
        }
        AbilityUsed(used) => abilities::fold_use(player, used, derived.at),
        CooldownShortened(shortened) => abilities::fold_shortening(player, shortened, derived.at),
        FreezeChanged(freeze) => player.frozen = freeze.frozen,
        ReversalApplied(applied) => reversals::fold_applied(world, number, applied),
        ReversalLifted(lifted) => reversals::fold_lifted(world, number, lifted),
        BanChanged(ban) => player.banned = ban.banned,
        MasteryLost(lost) => player.job_mut(&lost.profession).mastery = None,
        ItemRevoked(revoked) => {
            shop::fold_revocation(player, revoked, derived.at);
            shop::count_revocation(world, number, revoked, derived.at);
        }
        CompanyClosed(closed) => world.companies.close(&closed.company),
        CoinsRecovered(recovered) => reversals::fold_recovered(world, id, recovered)?,
        CoinsMoved(entry)
            if matches!(event.body, Input::CoinsTransferred(_)) && entry.reason == TRANSFER =>
        {
            let day = world.day_of(derived.at);
            let sent = &mut world.players[number].holdings.sent;
            sent.or_default(&entry.currency).add(day, entry.amount);
        }
        TransactionApplied(applied) => goods::count_sent(world, event, applied, derived.at),
        InstanceChanged(changed) => world.instances.describe(changed, world.escrow.serial())?,
        OrderOpened(opened) => escrow::open_order(&mut world.escrow, id, opened)?,
        OrderFilled(filled) => world
            .escrow
            .fill(&filled.order, filled.count.0, &event.id)?,
        OrderClosed(closed) => world.escrow.close(&closed.order, closed.reason)?,
        TradeMade(trade) => escrow::note_taker(&mut world.escrow, trade),
        HoldOpened(opened) => escrow::open_hold(&mut world.escrow, id, opened)?,
        HoldClosed(closed) => world.escrow.close(&closed.hold, closed.reason)?,
        OfferOpened(terms) => escrow::open_offer(&mut world.escrow, id, terms)?,
        OfferClosed(closed) => world.escrow.close(&closed.offer, closed.reason)?,
        AuctionOpened(terms) => escrow::open_auction(&mut world.escrow, id, terms)?,
        AuctionClosed(closed) => world.escrow.close(&closed.auction, closed.reason)?,
        BidOpened(opened) => escrow::open_bid(&mut world.escrow, id, opened)?,
        BidClosed(closed) => escrow::close_bid(&mut world.escrow, closed)?,
        DeliveryOpened(opened) => escrow::open_delivery(&mut world.escrow, id, &event.id, opened)?,
        DeliveryClosed(closed) => world.escrow.close(&closed.delivery, closed.reason)?,
        GroupOpened(opened) => drop(world.groups.insert(opened.group.clone(), Group::new())),
        GroupClosed(closed) => {
            world.groups.swap_remove(&closed.group);
            world.disbanded.insert(closed.group.clone());
        }
        MemberChanged(held) => groups::fold_member(world, (number, id), held)?,
        RoleChanged(role) => groups::fold_role(world, role)?,
        WithdrawalCounted(taken) => {
            let day = world.day_of(derived.at);
            let withdrawn = &mut world.players[number].holdings.withdrawn;
            withdrawn
                .or_default(&(taken.group.clone(), taken.currency.clone()))
                .add(day, taken.amount);
        }
        ChargeOpened(terms) => world.charges.open(terms),
        ChargeCollected(collected) => groups::fold_collection(world, collected)?,
        ChargeStopped(stopped) => groups::fold_stop(world, stopped)?,
        GoalStarted(_) | GoalCompleted(_) | LootDrawn(_) => {
            player.holdings.progress.evolve(&derived.body)
        }
        GoalAdvanced(advanced) => {
            let progress = &mut player.holdings.progress;
            if let Some(track) = world.rules.wiring.tracks.get(&advanced.goal) {
                progress.forget_old(&advanced.goal, track.reset, Day::of(world.clock, 0));
            }
            progress.evolve(&derived.body);
        }
        TraitsFed(fed) => {
            for id in &fed.traits {
                *player
                    .holdings
                    .traits
                    .or_default(&(fed.profession.clone(), id.clone())) += fed.points;
            }
        }
        CraftCompleted(_) => player.holdings.crafts_untaught += 1,
        StandingChanged(changed) => player.holdings.standing = changed.standing,
        WorkNoted(noted) => {
            if let Input::ActionPerformed(action) = &event.body {
                action::fold_work(world, number, action, &noted.entry, derived.at);
            }
        }
        // These only move money or goods, or only report.
        CoinsMoved(_) | GoodsMoved(_) | GoodsRecovered(_) | ClawbackApplied(_) => {}
        DropGranted(_) | FollowUpRaised(_) | GoodsReturned(_) | ItemSold(_) | OfferReceived(_)
        | PayoutSkipped(_) => {}
        // Progression never sees these, so both services fold the inputs instead.
        SegmentEntered(_) | SegmentExited(_) => {}
        // These need no player, and are folded before this.
        RequestRefused(_) | RushBegan(_) | InstanceMade(_) => {}
    }
    Ok(())
}
