//! Keeping only what reads show, of residents and towns that nothing can change any more.

use std::sync::Arc;

use tollgate_decider::Cooldown;
use tollgate_events::Set;

use super::{Resident, Town, World};

impl Resident {
    pub(crate) fn compact(&mut self) {
        self.searches = Cooldown::default();
        self.seen.pack();
    }
}

impl Town {
    /// A town that has fallen has no forecast, so it needs only the tiles that a resident's map can show.
    pub(crate) fn compact(&mut self) {
        if self.fallen {
            let mut known = Set::default();
            for resident in self.residents.values() {
                known.extend(resident.seen.read().keys().copied());
                known.insert(resident.hex);
                known.extend(resident.hex.neighbours());
            }
            self.tiles = Arc::new(self.tiles.only(&known));
            self.hordes.retain(|horde| known.contains(&horde.hex));
        }
        self.residents.values_mut().for_each(Resident::compact);
        self.residents.shrink_to_fit();
        self.stock.shrink_to_fit();
        self.buildings.shrink_to_fit();
        self.poles.shrink_to_fit();
        self.relays.shrink_to_fit();
        self.hordes.shrink_to_fit();
    }
}

impl World {
    pub(crate) fn close(&mut self) {
        for place in self.standing.iter() {
            self.towns[place].compact();
        }
        self.towns.shrink_to_fit();
        self.homes.shrink_to_fit();
    }
}
