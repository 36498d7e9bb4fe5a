//! Buildings, poles, fuel, the sentry's ammo and town levels.

use tollgate_decider::decision::look_up;
use tollgate_events::{
    Amount, Count, Hex, Id,
    derived::{
        TownFact, refuse,
        town::{BuildingCompleted, OnHex, PowerChanged, Works},
    },
    ledger::Account,
    limits,
};

use super::turn::{Granted, Turn};
use crate::rules::POLE;

/// Shares compound, so without a ceiling enough buildings would overflow it.
const MAX_CAPACITY: Amount = Amount::whole(limits::AMOUNT_COINS as i128);

impl Turn<'_> {
    pub(super) fn build(&mut self, id: &Id) -> Granted {
        if id.as_str() == POLE {
            return self.raise_pole();
        }
        let buildings = &self.rules.buildings;

        let building = buildings.get(id).ok_or_else(|| {
            refuse::unknown_building(id)
                .suggesting(id, buildings.keys().chain([&Id::literal(POLE)]))
        })?;
        self.require_base()?;
        if self.town.buildings.contains(id) {
            return Err(refuse::already_built(id));
        }
        building
            .needs
            .iter()
            .try_for_each(|needed| self.require_building(needed))?;
        self.pay(&building.cost, building.ap, "building")?;
        let added = building
            .capacity
            .map(|share| self.town.works.capacity.share_down(share));
        let works = self.improved(building.defence, added.unwrap_or_default());
        self.facts
            .push(TownFact::BuildingCompleted(BuildingCompleted {
                building: id.clone(),
                works,
            }));
        Ok(())
    }

    pub(super) fn upgrade(&mut self) -> Granted {
        self.require_base()?;
        let level = self.town.works.level;
        let at_top = || refuse::top_level(level);
        let upgrade = self
            .rules
            .upgrades
            .levels
            .get(level as usize - 1)
            .ok_or_else(at_top)?;
        self.pay(&upgrade.cost, upgrade.ap, "building")?;
        let works = Works {
            level: level + 1,
            ..self.improved(upgrade.defence, upgrade.capacity.amount())
        };
        self.facts.push(TownFact::Advanced(works));
        Ok(())
    }

    pub(super) fn refuel(&mut self, item: &Id) -> Granted {
        let gives = look_up(&self.rules.fuels, item, refuse::unknown_fuel)?;
        self.require_base()?;
        let room = self.town.works.capacity - self.town.power;
        if room <= Amount::ZERO {
            return Err(refuse::power_full());
        }
        self.use_up(&Account::system("fuel"), item, 1)?;
        let amount = gives.amount().min(room);
        self.facts.push(TownFact::PowerRestored(PowerChanged {
            by: item.clone(),
            amount,
            power: self.town.power + amount,
        }));
        Ok(())
    }

    pub(super) fn load_sentry(&mut self, count: Count) -> Granted {
        let sentry = &self.rules.sentry;
        self.require_base()?;
        let none = refuse::no_sentry;
        self.require_building(sentry.building.as_ref().ok_or_else(none)?)?;
        self.use_up(&Account::SENTRY, &sentry.ammo, count.0.into())
    }

    fn raise_pole(&mut self) -> Granted {
        let hex = self.resident.hex;
        let poles = &self.rules.poles;
        if hex == Hex::BASE {
            return Err(refuse::base_is_lit(POLE));
        }
        if self.town.poles.contains(&hex) {
            return Err(refuse::pole_stands(hex));
        }
        self.pay(&poles.cost, poles.ap, "building")?;
        self.facts.push(TownFact::PoleRaised(OnHex { hex }));
        Ok(())
    }

    fn require_building(&self, id: &Id) -> Granted {
        if self.town.buildings.contains(id) {
            return Ok(());
        }
        Err(refuse::needs_building(id))
    }

    fn improved(&self, defence: Count, capacity: Amount) -> Works {
        let works = self.town.works;
        Works {
            defence: works.defence + u64::from(defence.0),
            capacity: (works.capacity + capacity).min(MAX_CAPACITY),
            ..works
        }
    }
}
