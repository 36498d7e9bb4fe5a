//! Folds an input and what was recorded for it. Nothing here judges a request or works out an amount.

use tollgate_decider::decision::Impossible;
use tollgate_events::{
    Amount, Hex, Id, Timestamp,
    derived::{
        BareDerived, DerivedBody, TownFact,
        town::{TollTaken, Vitals, VitalsChanged},
    },
    diagnose::quote,
    input::{Event, Input, News, Standing},
};

use crate::state::{Resident, Town, World};

pub(crate) fn fold(
    world: &mut World,
    event: &Event,
    recorded: &[BareDerived],
) -> Result<(), Impossible> {
    if matches!(event.body, Input::HourStruck(_)) {
        world.clock = event.at;
        world.hours += 1;
    }
    if let Some(player) = &event.player
        && let Some(town) = world
            .homes
            .get(player)
            .and_then(|home| world.towns.get_mut(home))
        && let Some(resident) = town.residents.get_mut(player)
    {
        resident.time = resident.time.max(event.at);
    }
    let mut fallen = Vec::new();
    for BareDerived { body, player, at } in recorded {
        if let (DerivedBody::FollowUpRaised(raised), Some(player)) = (body, player)
            && let News::Standing { standing, .. } = raised.news
        {
            match standing {
                Standing::Well => world.reported.swap_remove(player),
                _ => world.reported.insert(player.clone(), standing),
            };
        }
        let DerivedBody::Town(in_town) = body else {
            continue;
        };
        let id = &in_town.town;
        match (&in_town.fact, player) {
            (TownFact::Established(established), _) => {
                let (place, _) = world.towns.insert_full(id.clone(), Town::new(established)?);
                world.standing.insert(place);
            }
            (TownFact::Settled(_), Some(player)) => {
                drop(world.homes.insert(player.clone(), id.clone()))
            }
            _ => {}
        }
        let (place, _, town) = world
            .towns
            .get_full_mut(id)
            .ok_or_else(|| Impossible(format!("town {} was never founded", quote(id))))?;
        town.apply(player.as_ref(), &in_town.fact, *at)?;
        if matches!(in_town.fact, TownFact::Fell(_)) {
            fallen.push(place);
        }
    }
    for place in fallen {
        world.standing.remove(place);
        world.towns[place].compact();
    }
    if matches!(event.body, Input::WorldClosed(_)) {
        world.close();
    }
    Ok(())
}

impl Town {
    pub(crate) fn apply(
        &mut self,
        player: Option<&Id>,
        fact: &TownFact,
        at: Timestamp,
    ) -> Result<(), Impossible> {
        self.stock.post(&fact.moves(player))?;
        match fact {
            TownFact::Advanced(works) => self.works = *works,
            TownFact::Fell(_) => self.fallen = true,
            TownFact::Settled(vitals) => {
                if let Some(id) = player {
                    let resident = Resident::new(*vitals, at);
                    let (place, _) = self.residents.insert_full(id.clone(), resident);
                    self.living.insert(place);
                }
            }
            TownFact::Arrived(arrived) => {
                self.leave_tile(player, Some(arrived.hex), arrived.sight)?
            }
            TownFact::Died(_) => self.leave_tile(player, None, false)?,
            TownFact::VitalsChanged(VitalsChanged { vitals, .. })
            | TownFact::TollTaken(TollTaken { left: vitals, .. }) => {
                self.resident(player)?.set_vitals(*vitals, at);
            }

            TownFact::SearchEnded(_) => self.resident(player)?.searches.start(at, at),
            TownFact::BuildingCompleted(completed) => {
                self.buildings.insert(completed.building.clone());
                self.works = completed.works;
            }
            TownFact::PoleRaised(pole) => drop(self.poles.insert(pole.hex)),
            TownFact::PoleDestroyed(pole) => drop(self.poles.shift_remove(&pole.hex)),
            TownFact::RelayCorrupted(relay) => drop(self.relays.insert(relay.hex, relay.night)),
            TownFact::RelayCleared(relay) => drop(self.relays.shift_remove(&relay.hex)),
            TownFact::PowerDrained(change) | TownFact::PowerRestored(change) => {
                self.power = change.power
            }
            TownFact::MonstersSlain(slain) => {
                self.hordes
                    .iter_mut()
                    .filter(|horde| horde.horde == slain.horde.horde)
                    .for_each(|horde| *horde = slain.horde);
                self.hordes.retain(|horde| horde.size > 0);
            }
            TownFact::HordesMarched(marched) => {
                self.hordes.clone_from(&marched.hordes);
                self.horde_count += marched.spawned;
            }
            TownFact::SiegeResolved(siege) => {
                self.night = siege.night;
                self.hordes.retain(|horde| horde.hex != Hex::BASE);
            }
            TownFact::DonationReceived(_)
            | TownFact::Established(_)
            | TownFact::ItemsMoved(_)
            | TownFact::Produced(_)
            | TownFact::NightTallied(_) => {}
        }
        Ok(())
    }

    /// For another tile, or with none by dying. The resident remembers this one as it is now.
    fn leave_tile(
        &mut self,
        player: Option<&Id>,
        to: Option<Hex>,
        sight: bool,
    ) -> Result<(), Impossible> {
        let place = self.place_of(player)?;
        let from = self.residents[place].hex;
        let sighting = self.sighting(from);
        let resident = &mut self.residents[place];
        let seen = resident.seen.open();
        seen.insert(from, Some(sighting));
        for hex in [from]
            .into_iter()
            .chain(to)
            .filter(|_| sight)
            .flat_map(Hex::neighbours)
        {
            seen.entry(hex).or_default();
        }
        resident.hex = to.unwrap_or(from);
        resident.alive = to.is_some();
        if !resident.alive {
            resident.compact();
            self.living.remove(place);
        }
        Ok(())
    }

    fn resident(&mut self, player: Option<&Id>) -> Result<&mut Resident, Impossible> {
        let place = self.place_of(player)?;
        Ok(&mut self.residents[place])
    }

    fn place_of(&self, player: Option<&Id>) -> Result<usize, Impossible> {
        player
            .and_then(|id| self.residents.get_index_of(id))
            .ok_or_else(|| Impossible("a town event is for no resident".into()))
    }
}

impl Resident {
    fn set_vitals(&mut self, vitals: Vitals, at: Timestamp) {
        let empty_since = |points, since: Option<Timestamp>| {
            (points == Amount::ZERO).then(|| since.unwrap_or(at))
        };
        self.starving_since = empty_since(vitals.hunger, self.starving_since);
        self.parched_since = empty_since(vitals.thirst, self.parched_since);
        self.vitals = vitals;
    }
}
