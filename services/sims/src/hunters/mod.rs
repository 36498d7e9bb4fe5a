//! One hunter: who it is, what it carries, and how it stands.

mod class;
mod lineup;
mod pool;
#[cfg(test)]
mod tests;

pub(crate) use class::{Class, Gear, Style, Wealth, grade};
pub(crate) use lineup::Lineup;
pub(crate) use pool::HunterPool;

use serde::{Deserialize, Serialize};
use tollgate_events::{
    Count, Id,
    input::{Input, SimLevel, SimRole, TOP_SIM_LEVEL},
};
use tollgate_links::sims::Supply;

use crate::{MINUTE_S, Seconds, field::Point, link::EconomyLink};

/// HP and MP are in thousandths of the most that a hunter can have.
pub(crate) const FULL: u32 = 1000;
pub(crate) const MAX_SHOTS: u32 = 600;
pub(crate) const MAX_POTIONS: u32 = 20;
/// The XP for one mob of the hunter's own level.
pub(crate) const XP_PER_KILL: u32 = 100;
pub(crate) const BUFF_S: Seconds = 20 * MINUTE_S;
const RECAST_WITHIN_S: Seconds = MINUTE_S;
/// Below this, a hunter has not chosen its class.
const CLASS_LEVEL: u32 = 20;
const MAX_CLASS_IN_A_TITLE: usize = 13;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Hunter {
    pub id: Id,
    pub name: String,
    pub class: Class,
    pub wealth: Wealth,
    pub level: u32,
    /// The XP gained toward the next level.
    pub xp: u32,
    /// The level whose skills it has learnt.
    pub trained: u32,
    pub hp: u32,
    pub mp: u32,
    pub shots: u32,
    pub potions: u32,
    pub scrolls: u32,
    pub stance: Stance,
    /// What it is casting in this tick, and the sim that it is cast on.
    pub cast: Option<(Spell, Option<Id>)>,
    pub buff: Buff,
    pub buffed_until: Seconds,
    pub debuffed_until: Seconds,
    pub potion_ready_at: Seconds,
    /// The players whom it has asked to party.
    pub has_asked: Vec<Id>,
    /// Where it stands while it is one of a town's crowd.
    pub stands_at: Point,
    /// How long it has hunted in the player's party that it is in.
    pub partied_s: Seconds,
    /// The last player whose party it was in, and where they hunted.
    pub memory: Option<(Id, Id)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Stance {
    Standing,
    /// Resting to regain MP.
    Sitting,
    /// Out of the fight, until its HP is back.
    BackingOff,
    Dead {
        since: Seconds,
    },
}

/// Where a hunter's buff came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Buff {
    Own,
    Party,
    Town,
    Newbie,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Spell {
    /// At its target.
    Attack,
    Raise,
    EmergencyHeal,
    GroupHeal,
    Heal,
    Cleanse,
    RestoreMp,
    Buff,
    /// A resurrection scroll.
    Scroll,
}

/// What a title says of a hunter's place among others.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum TitleKind {
    Solo,
    Member,
    MainAssist,
    TownBuffer,
}

impl Hunter {
    pub(crate) fn new(id: Id, name: String, class: Class, level: u32, wealth: Wealth) -> Self {
        Self {
            id,
            name,
            class,
            wealth,
            level,
            xp: 0,
            trained: level,
            hp: FULL,
            mp: FULL,
            shots: MAX_SHOTS,
            potions: wealth.potion().map_or(0, |_| MAX_POTIONS),
            scrolls: 0,
            stance: Stance::Standing,
            cast: None,
            buff: Buff::Own,
            buffed_until: Seconds::MIN,
            debuffed_until: Seconds::MIN,
            potion_ready_at: Seconds::MIN,
            has_asked: Vec::new(),
            stands_at: Point::TOWN,
            partied_s: 0,
            memory: None,
        }
    }

    pub(crate) fn role(&self) -> SimRole {
        self.class.role()
    }

    pub(crate) fn is_caster(&self) -> bool {
        self.class.style() == Style::Mage
    }

    pub(crate) fn is_alive(&self) -> bool {
        !matches!(self.stance, Stance::Dead { .. })
    }

    pub(crate) fn is_standing(&self) -> bool {
        self.stance == Stance::Standing
    }

    /// Whether mobs can strike it: it is neither dead nor backing off.
    pub(crate) fn is_in_reach(&self) -> bool {
        matches!(self.stance, Stance::Standing | Stance::Sitting)
    }

    pub(crate) fn gear(&self) -> Gear {
        Gear::of(self.class, self.level, self.wealth)
    }

    pub(crate) fn shot(&self) -> Supply {
        match self.is_caster() {
            true => Supply::Spiritshot,
            false => Supply::Soulshot,
        }
    }

    pub(crate) fn can_use(&self, supply: Supply) -> bool {
        supply == self.shot() || !matches!(supply, Supply::Soulshot | Supply::Spiritshot)
    }

    /// How many it carries of a supply that it can use.
    pub(crate) fn pouch(&mut self, supply: Supply) -> &mut u32 {
        match supply {
            Supply::Soulshot | Supply::Spiritshot => &mut self.shots,
            Supply::LesserPotion | Supply::NormalPotion | Supply::GreaterPotion => {
                &mut self.potions
            }
            Supply::Scroll => &mut self.scrolls,
        }
    }

    /// Where the book has purses, a wealth band is what the wallet holds.
    pub(crate) fn follow_wallet(&mut self, link: &EconomyLink) {
        if let Some(purses) = &link.book().purses
            && !link.is_waiting(&self.id)
        {
            self.wealth = Wealth::of(link.balance(&self.id), purses);
        }
    }

    pub(crate) fn needs_buff(&self, now: Seconds) -> bool {
        self.buffed_until <= now + RECAST_WITHIN_S
    }

    pub(crate) fn receive(&mut self, buff: Buff, now: Seconds) {
        self.buff = buff;
        self.buffed_until = now + BUFF_S;
    }

    pub(crate) fn announce_level(&self, link: &mut EconomyLink) {
        let level = Count(self.level);
        link.send(&self.id, Input::SimLevelled(SimLevel { level }));
    }

    pub(crate) fn heal(&mut self, hp: u32) {
        self.hp = FULL.min(self.hp + hp);
    }

    /// Restores the hunter, as a stay in town does.
    pub(crate) fn refresh(&mut self) {
        self.hp = FULL;
        self.mp = FULL;
        self.stance = Stance::Standing;
        self.cast = None;
        self.debuffed_until = Seconds::MIN;
    }

    pub(crate) fn gain_xp(&mut self, xp: u32) {
        self.xp = self.xp.saturating_add(xp);
        while self.level < TOP_SIM_LEVEL {
            let needed = XP_PER_KILL * (15 + self.level * self.level / 4);
            let Some(left) = self.xp.checked_sub(needed) else {
                return;
            };
            self.level += 1;
            self.xp = left;
        }
        self.xp = 0;
    }

    pub(crate) fn class_name(&self) -> &'static str {
        match (self.level < CLASS_LEVEL, self.is_caster()) {
            (true, true) => "Mystic",
            (true, false) => "Fighter",
            (false, _) => self.class.name(),
        }
    }

    pub(crate) fn title(&self, title_kind: TitleKind) -> String {
        let level = self.level;
        let name = self.class_name();
        let class = if name.len() > MAX_CLASS_IN_A_TITLE {
            name.split(' ')
                .filter_map(|word| word.chars().next())
                .collect()
        } else {
            name.to_owned()
        };
        let job = job(self.role());
        match title_kind {
            TitleKind::Solo => format!("[{level}] {class} (LFG)"),
            TitleKind::Member => format!("[{level}] {class} ({job})"),
            TitleKind::MainAssist => format!("[{level}] {class} ({job}) (MA)"),
            TitleKind::TownBuffer => format!("[{level}] Town Buffer"),
        }
    }
}

pub(crate) fn job(role: SimRole) -> &'static str {
    match role {
        SimRole::Tank => "Tank",
        SimRole::Healer => "Healer",
        SimRole::Buffer => "Buffer",
        SimRole::Dps => "DPS",
    }
}
