//! What an import gives a player. Each service says it in one event, so that no game hears a flood of level-ups.

use crate::{Amount, Id};

facts! {
    pub struct JobsImported {
        /// The slot items that the player now owns.
        pub bought: Vec<Id>,
        /// The professions that were put in slots, in order.
        pub slotted: Vec<Id>,
        pub jobs: Vec<ImportedJob>,
    }

    pub struct ImportedJob {
        pub profession: Id,
        pub xp: Amount,
        /// The highest that the XP reaches, where that is above the player's own.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub rank: Option<Id>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub mastery: Option<Id>,
    }

    pub struct SkillsImported {
        pub xp: Vec<super::SkillXp>,
        /// Those that the XP reaches, where that is above the player's own.
        pub levels: Vec<super::LevelReached>,
    }
}
