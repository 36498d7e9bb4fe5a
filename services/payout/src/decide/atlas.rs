//! Crafts and quests. Progression has checked the player's levels, and has refused if they fall short.

use tollgate_events::{
    Amount, Count, Day, Factor, Id, Multiplier,
    derived::{BareDerived, CraftCompleted, DerivedBody, GoalStarted, Refusal, refuse},
    input::{CraftOrder, Lot, News},
    ledger::{Account, Postings},
    limits,
};
use tollgate_links::{Track, TrackKind};

use super::{Turn, deal::Deal, deliveries, goals, lifts, look_up, transactions};

const CRAFT: Id = Id::literal("craft");
const QUEST: Id = Id::literal("quest");

pub(super) fn craft(
    deal: &mut Deal,
    turn: &Turn,
    order: &CraftOrder,
    upstream: &[BareDerived],
) -> Result<(), Refusal> {
    let item = &order.item;
    require_atlas(turn)?;
    let recipe = look_up(
        &turn.rules.wiring.atlas.recipes,
        item,
        refuse::unknown_recipe,
    )?;
    if is_refused(upstream) {
        return Ok(());
    }
    let goes = recipe.goes_for(Count::or_one(order.count).into()) as u32;
    let applied = lifts::from_progression(upstream);
    let sleep_points = applied.and_then(|applied| applied.sleep_points);
    if sleep_points.is_some_and(|held| held <= turn.player.holdings.crafts_untaught) {
        return Err(refuse::no_sleep_points());
    }
    let lifts = lifts::all(turn, applied);
    let lifts = Vec::from_iter(lifts.iter().filter(|lift| lift.is_for_recipe(recipe)));
    let whole = |what: &[u8], item: &Id, amount| {
        let cause = [what, item.as_bytes(), turn.event.id.as_bytes()];
        let count = turn.world.dice.round(amount, &cause);
        (count <= limits::MAGNITUDE.into())
            .then_some(count as u32)
            .ok_or_else(|| refuse::too_many_crafted(limits::MAGNITUDE))
    };

    let inventory = Account::player(turn.id);
    let bench = Account::system_for("craft", item);
    let needs = recipe.needs.iter().map(|(part, each)| {
        Ok(Lot::goods(
            part,
            whole(b"needs", part, Amount::from(*each).times(goes))?,
            None,
        ))
    });
    // It takes all of them at hand, or a player could ask until the dice spared what they lack.
    let mut used = deal.pick(
        &inventory,
        &bench,
        &needs.collect::<Result<Vec<_>, Refusal>>()?,
    )?;
    deal.gather(turn.id, &used)?;
    let cost = Multiplier::from_iter(lifts.iter().map(|lift| lift.cost));
    for lot in used.iter_mut().filter(|lot| lot.instance.is_none()) {
        let part = lot.item.as_ref().expect("a recipe needs only items");
        lot.amount = Count(whole(b"cost", part, cost.apply(lot.amount))?).into();
    }

    let each = Count(Count::or_one(recipe.makes)).into();
    let count = whole(
        b"craft",
        item,
        lifts::yield_of(&lifts, item, each, goes, Factor::ONE),
    )?;
    deliveries::check_room(turn.world, turn.id, item)?;
    let made = deal.mint(turn.id, &inventory, &Lot::goods(item, count, None), None)?;
    let mut postings = Postings::of(&inventory, &bench, &used, &CRAFT);
    postings.add(&bench, &inventory, &made, &CRAFT);
    transactions::post(deal, turn.id, &CRAFT, postings);
    deal.push(
        turn.id,
        DerivedBody::CraftCompleted(CraftCompleted {
            item: item.clone(),
            count: Count(count),
        }),
    );

    let on_xp = Multiplier::from_iter(lifts.iter().map(|lift| lift.xp));
    let most = Amount::whole(limits::AMOUNT_COINS.into());
    let xp = on_xp
        .checked_apply(recipe.xp.amount().times(goes))
        .map_or(most, |xp| xp.min(most));
    deal.push(
        turn.id,
        DerivedBody::raising(News::Craft {
            skill: recipe.skill.clone(),
            xp,
        }),
    );
    Ok(())
}

pub(super) fn start_quest(
    deal: &mut Deal,
    turn: &Turn,
    id: &Id,
    day: Day,
    upstream: &[BareDerived],
) -> Result<(), Refusal> {
    if is_refused(upstream) {
        return Ok(());
    }
    let quest = open_quest(turn, id)?;
    let progress = &turn.player.holdings.progress;
    if progress.of(id).is_started {
        return Err(refuse::already_started(id));
    }
    if let Some(earlier) = progress.locked_by(&turn.rules.wiring.tracks, quest, day) {
        return Err(refuse::quest_locked(id, earlier));
    }
    deal.push(
        turn.id,
        DerivedBody::GoalStarted(GoalStarted { goal: id.clone() }),
    );
    Ok(())
}

pub(super) fn hand_in_quest(deal: &mut Deal, turn: &Turn, id: &Id) -> Result<(), Refusal> {
    let quest = open_quest(turn, id)?;
    let own = turn.player.holdings.progress.of(id);
    let steps_done = own.tally(None).steps_done;
    if turn.is_unpaid_dead() {
        return Err(refuse::resident_dead());
    }
    if !own.is_started {
        return Err(refuse::not_started(id));
    }
    if steps_done < quest.steps.len() {
        return Err(refuse::steps_left(id, steps_done + 1, quest.steps.len()));
    }
    let wanted = Vec::from_iter(
        quest
            .items
            .iter()
            .map(|(item, count)| Lot::goods(item, count.0, None)),
    );
    if !wanted.is_empty() {
        let inventory = Account::player(turn.id);
        let giver = Account::system_for("goal", id);
        let lots = deal.pick(&inventory, &giver, &wanted)?;
        deal.gather(turn.id, &lots)?;
        transactions::post(
            deal,
            turn.id,
            &QUEST,
            Postings::of(&inventory, &giver, &lots, &QUEST),
        );
    }
    goals::complete(deal, turn.id, id, quest, None);
    Ok(())
}

fn open_quest<'a>(turn: &Turn<'a>, id: &Id) -> Result<&'a Track, Refusal> {
    require_atlas(turn)?;
    let wiring = &turn.rules.wiring;
    let quest = wiring
        .tracks
        .get(id)
        .filter(|track| track.kind == TrackKind::Quest);
    let quest = quest
        .ok_or_else(|| refuse::unknown_quest(id).suggesting(id, wiring.atlas.quests.keys()))?;
    if turn
        .player
        .holdings
        .progress
        .of(id)
        .tally(None)
        .is_completed
    {
        return Err(refuse::already_completed(id));
    }
    Ok(quest)
}

fn require_atlas(turn: &Turn) -> Result<(), Refusal> {
    turn.rules
        .links
        .atlas
        .then_some(())
        .ok_or_else(|| refuse::not_in_book("links.atlas"))
}

fn is_refused(upstream: &[BareDerived]) -> bool {
    upstream
        .iter()
        .any(|earlier| matches!(earlier.body, DerivedBody::RequestRefused(_)))
}
