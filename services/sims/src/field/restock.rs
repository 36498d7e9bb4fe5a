//! Errands in town. A supply that the book has a ware for is bought from the sims' shops, and any other is a sink.

use tollgate_events::{Amount, input::Side};
use tollgate_links::sims::Supply;

use super::{Group, Scene};
use crate::{
    hunters::{Buff, Hunter, MAX_POTIONS, MAX_SHOTS, Wealth, grade},
    link::EconomyLink,
    trading::affordable,
};

const SCROLL_PRICE: Amount = Amount::whole(150);
/// Up to this level, a starting village buffs a sim for nothing.
const NEWBIE_LEVEL: u32 = 24;
/// In the order of the restock line.
const ERRANDS: [&str; 5] = ["skills", "shots", "potions", "scrolls", "newbie buffs"];

/// A supply that a hunter wants, with the sink that sells it where no shop does.
struct Need {
    supply: Supply,
    most: u32,
    sink: &'static str,
    price: Amount,
}

impl Group {
    /// Runs the errands, and returns in one line how many sims did each.
    pub(crate) fn restock(&mut self, scene: &mut Scene) -> String {
        self.restocked_at = scene.link.now();
        let mut counts = [0; ERRANDS.len()];
        for sim in &mut self.members {
            for (count, is_done) in counts.iter_mut().zip(run_errands(sim, scene)) {
                *count += u32::from(is_done);
            }
        }
        let done = ERRANDS.iter().zip(counts).filter(|(_, count)| *count > 0);
        let done = Vec::from_iter(done.map(|(errand, count)| format!("{errand} ({count})")));
        let town = &scene.terrain.town;
        match done.is_empty() {
            true => format!("Your party rested in {town}, and bought nothing."),
            false => format!("Your party restocked in {town}: {}.", done.join(", ")),
        }
    }

    /// Brings each member up to date with its results: the band that its wallet puts it in, and the supplies that
    /// its orders have bought.
    pub(super) fn take_stock(&mut self, link: &mut EconomyLink) {
        for sim in &mut self.members {
            sim.follow_wallet(link);
            unpack(sim, link);
        }
    }
}

/// Returns which of [`ERRANDS`] the sim did.
fn run_errands(sim: &mut Hunter, scene: &mut Scene) -> [bool; ERRANDS.len()] {
    let link = &mut *scene.link;
    // Its last orders may yet bring all that it needs.
    let may_order = !link.is_waiting(&sim.id)
        && !link.was_just_refused(&sim.id)
        && link.orders(&sim.id).next().is_none();
    sim.refresh();
    sim.follow_wallet(link);
    unpack(sim, link);
    if may_order {
        sell_loot(sim, link);
    }
    let [shots, potions, scrolls] =
        needs(sim).map(|need| need.is_some_and(|need| buy(sim, &need, may_order, link)));
    let skills = scene.terrain.has_trainer && train(sim, link);
    let is_newbie = scene.terrain.is_starting && sim.level <= NEWBIE_LEVEL;
    if is_newbie {
        sim.receive(Buff::Newbie, link.now());
    }
    [skills, shots, potions, scrolls, is_newbie]
}

/// Shots, potions and scrolls, which is the order that they are bought in.
fn needs(sim: &Hunter) -> [Option<Need>; 3] {
    let shots = Need {
        supply: sim.shot(),
        most: MAX_SHOTS,
        sink: "shots",
        price: Amount::from_millionths(200_000 + 100_000 * grade(sim.level) as i128),
    };
    let potions = sim.wealth.potion().map(|potion| Need {
        supply: potion.supply,
        most: MAX_POTIONS,
        sink: "potions",
        price: potion.price,
    });
    let scrolls = (sim.wealth != Wealth::Poor).then_some(Need {
        supply: Supply::Scroll,
        most: 1,
        sink: "scrolls",
        price: SCROLL_PRICE,
    });
    [Some(shots), potions, scrolls]
}

/// Buys as much of what it lacks as it can afford and the shops have. Returns whether that is any.
fn buy(sim: &mut Hunter, need: &Need, may_order: bool, link: &mut EconomyLink) -> bool {
    let wanted = need.most.saturating_sub(*sim.pouch(need.supply));
    if let Some(ware) = link.book().clone().ware_for(need.supply) {
        return may_order && link.take(&sim.id, Side::Buy, &ware.item, wanted, ware.sells) > 0;
    }
    let count = affordable(link.balance(&sim.id), need.price, wanted);
    *sim.pouch(need.supply) += count;
    link.spend(&sim.id, need.price.times(count), need.sink)
}

fn train(sim: &mut Hunter, link: &mut EconomyLink) -> bool {
    let price = Amount::whole(15).times(sim.level);
    let count = affordable(link.balance(&sim.id), price, sim.level - sim.trained);
    sim.trained += count;
    link.spend(&sim.id, price.times(count), "skills")
}

/// Hunters stop when the shops offer as many as they bid for, so that players still find a bid.
fn sell_loot(sim: &Hunter, link: &mut EconomyLink) {
    for ware in &link.book().clone().wares {
        if let Some(bid) = ware.bid().filter(|_| ware.supply.is_none()) {
            let wanted = link.depth(Side::Buy, &ware.item, bid);
            let stocked = link.depth(Side::Sell, &ware.item, ware.sells);
            let most = wanted.saturating_sub(stocked) / 2;
            link.take(&sim.id, Side::Sell, &ware.item, most, bid);
        }
    }
}

/// Moves supplies from the inventory to the pouch. The ledger sees them go once, and not shot by shot.
fn unpack(sim: &mut Hunter, link: &mut EconomyLink) {
    let holder = link.holdings.of(&sim.id);
    if !holder.is_some_and(|holder| holder.has_items()) || link.was_just_refused(&sim.id) {
        return;
    }
    for ware in &link.book().clone().wares {
        if let Some(supply) = ware.supply.filter(|supply| sim.can_use(*supply)) {
            let count = link.use_up(&sim.id, &ware.item);
            let pouch = sim.pouch(supply);
            *pouch = pouch.saturating_add(count);
        }
    }
}
