//! One entry of `payout.bonuses`.

use tollgate_decider::sections;
use tollgate_events::{
    Factor, Id,
    diagnose::{Checked, require},
    input::Facts,
};

use crate::{Hours, Moment, Weekday, facts, schedule::Schedule};

const MAX_LISTED: usize = 100;

sections! {
    /// It applies to an action that meets all of its conditions.
    pub struct Bonus {
        /// Multiplies coins, in step 14.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub coins: Option<Factor>,
        /// Multiplies job XP and skill XP.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub xp: Option<Factor>,
        /// Multiplies skill XP, in place of `xp`.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub skill_xp: Option<Factor>,
        /// Included.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub from: Option<Moment>,
        /// Not included.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub until: Option<Moment>,
        /// In the world's time zone.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub days: Option<Vec<Weekday>>,
        /// In the world's time zone. A span that runs past midnight belongs to the day that it starts on.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub hours: Option<Hours>,
        /// Only for the players in it.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub segment: Option<Id>,
        /// Only for the entries of any of these.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub professions: Option<Vec<Id>>,
        /// Only for the entries with any of these.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub tags: Option<Vec<Id>>,
        /// Only for an action whose `facts` have each of these. A list means any of its values.
        #[serde(default, skip_serializing_if = "Facts::is_empty")]
        pub facts: Facts,
    }
}

impl Bonus {
    pub fn on_coins(&self) -> Factor {
        self.coins.unwrap_or(Factor::ONE)
    }

    pub fn on_xp(&self) -> Factor {
        self.xp.unwrap_or(Factor::ONE)
    }

    pub fn on_skill_xp(&self) -> Factor {
        self.skill_xp.unwrap_or(self.on_xp())
    }

    /// Whether an entry of the catalogue is among those that it is for.
    pub fn covers(&self, profession: Option<&Id>, tags: &[Id]) -> bool {
        let has_profession = |wanted: &Vec<Id>| profession.is_some_and(|id| wanted.contains(id));
        let has_tag = |wanted: &Vec<Id>| tags.iter().any(|tag| wanted.contains(tag));
        self.professions.as_ref().is_none_or(has_profession)
            && self.tags.as_ref().is_none_or(has_tag)
    }

    /// All that needs no other part of the book.
    pub fn check(&self) -> Checked {
        let factors = [self.coins, self.xp, self.skill_xp];
        require(
            factors.iter().any(Option::is_some),
            &[],
            "does nothing; give it `coins` or `xp`",
        )?;
        for (key, length) in [
            ("days", self.days.as_ref().map(Vec::len)),
            ("hours", self.hours.as_ref().map(Hours::count)),
            ("professions", self.professions.as_ref().map(Vec::len)),
            ("tags", self.tags.as_ref().map(Vec::len)),
        ] {
            let never = "is empty, so the bonus can never apply; leave it out to mean all";
            require(length != Some(0), &[key], never)?;
            let too_long = format!("has over {MAX_LISTED} items, the limit");
            require(length <= Some(MAX_LISTED), &[key], too_long)?;
        }
        facts::check(&self.facts).map_err(|fault| fault.under("facts"))?;
        Schedule::check(self)
    }
}
