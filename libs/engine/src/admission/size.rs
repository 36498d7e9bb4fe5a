//! Roughly how large a world is, and so how much work an input makes that concerns all of it.

use serde::{Deserialize, Serialize};
use tollgate_collections::stable_hash;
use tollgate_events::input::{Event, Input};

const REGISTERS: usize = 32;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Size {
    /// A HyperLogLog of the players' ids, which is usually right within a fifth.
    players: [u8; REGISTERS],
    towns: u32,
    /// How many have asked to join a town.
    settlers: u32,
}

/// What one input makes the services visit, beside its own player.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Reach {
    pub players: u64,
    pub towns: u64,
    pub residents: u64,
}

impl Size {
    pub(super) fn evolve(&mut self, event: &Event) {
        if let Some(player) = &event.player {
            let hash = stable_hash(&[player.as_bytes()]);
            let register = &mut self.players[hash as usize % REGISTERS];
            *register = (*register).max((hash | 1 << 32).leading_zeros() as u8 + 1);
        }
        match event.body {
            Input::TownFounded(_) => self.towns = self.towns.saturating_add(1),
            Input::TownJoined(_) => self.settlers = self.settlers.saturating_add(1),
            _ => {}
        }
    }

    pub(super) fn reach_of(&self, input: &Input) -> Reach {
        let players = match input {
            Input::NightEnded(_)
            | Input::DayBegan(_)
            | Input::PayrollRequested(_)
            | Input::RulesPublished(_)
            | Input::WorldClosed(_) => self.players(),
            _ => 0,
        };
        match input {
            Input::HourStruck(_) | Input::DayBegan(_) | Input::NightEnded(_) => Reach {
                players,
                towns: self.towns.into(),
                residents: self.players().min(self.settlers.into()),
            },
            _ => Reach {
                players,
                ..Reach::default()
            },
        }
    }

    /// Never under 22, which is close enough for a world that is so small.
    fn players(&self) -> u64 {
        let sum: u64 = self.players.iter().map(|zeros| 1 << (32 - zeros)).sum();
        // HyperLogLog's constant for 32 registers is 0.697.
        (697 * (REGISTERS * REGISTERS) as u64 * (1 << 32)) / (1000 * sum)
    }
}
