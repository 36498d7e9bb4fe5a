//! What a service tells the others by way of the input log, where they do not read its own.

use super::{Event, Input, Meta};
use crate::{Amount, Count, Factor, Id, Service, Timestamp, derived::RefusalReason};

const ID_PREFIX: &str = "follow-up.";
const ID_DIGITS: usize = 32;

requests! {
    /// `follow_up.arrived`.
    pub struct FollowUp {
        /// The service that raised it.
        pub by: Service,
        /// The id of the event that led to it. Its results have that `cause` too.
        pub cause: Id,
        pub news: News,
    }

    #[serde(rename_all = "snake_case")]
    pub enum News {
        /// The food has been taken, and has yet to restore anything.
        Meal { item: Id },
        /// The materials have been taken, and the work has yet to teach.
        Craft {
            skill: Id,
            #[serde(deserialize_with = "Amount::not_negative")]
            xp: Amount,
        },
        SkillXp {
            skill: Id,
            #[serde(deserialize_with = "Amount::positive")]
            amount: Amount,
        },
        Achievement { achievement: Id },
        Segment { segment: Id, duration_s: Count },
        Ward(Ward),
        /// The goods have left the inventory, for the bank of the player's town.
        Donation { item: Id, count: Count },
        /// The town could not take a donation, or feed the player.
        Refund(GoodsReturned),
        /// A reversal undoes the reward that gave it.
        TakenBack(Privilege),
        Standing { town: Id, standing: Standing },
        /// One of the town's events, which earns or counts for a goal.
        Deed { event: Id, data: Meta },
    }

    pub struct GoodsReturned {
        pub item: Id,
        pub count: Count,
        pub reason: RefusalReason,
    }

    /// A reward that is neither goods nor XP.
    #[derive(Hash)]
    #[serde(rename_all = "snake_case")]
    pub enum Privilege {
        Achievement(Id),
        Segment(SegmentTime),
    }

    #[derive(Hash)]
    pub struct SegmentTime {
        pub segment: Id,
        pub duration_s: Count,
    }

    /// It lessens the damage that a player takes.
    pub struct Ward {
        /// The ability that gave it.
        pub source: Id,
        /// Multiplies the damage.
        pub factor: Factor,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub hits: Option<Count>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub until: Option<Timestamp>,
    }

    /// `follow_ups.supplied`. An export has its follow-ups in their recorded places, and nobody else must add them.
    pub struct Supply {
        pub supplied: bool,
    }
}

codes! {
    /// How a player's life in a town bears on their pay.
    #[derive(Default, schemars::JsonSchema)]
    pub enum Standing {
        /// Also a player who lives in no town.
        #[default]
        Well = "well",
        /// At no hunger or no thirst.
        Starving = "starving",
        Dead = "dead",
    }
}

impl News {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Meal { .. } => "meal",
            Self::Craft { .. } => "craft",
            Self::SkillXp { .. } => "skill_xp",
            Self::Achievement { .. } => "achievement",
            Self::Segment { .. } => "segment",
            Self::Ward(_) => "ward",
            Self::Donation { .. } => "donation",
            Self::Refund(_) => "refund",
            Self::TakenBack(_) => "taken_back",
            Self::Standing { .. } => "standing",
            Self::Deed { .. } => "deed",
        }
    }
}

impl FollowUp {
    /// For the `number`th of its kind that `cause` raises for the player. It is the same in a fork, and in a what-if
    /// that raises other kinds or amounts.
    pub fn id(cause: &Event, by: Service, player: &Id, kind: &str, number: u32) -> Id {
        let parts = (cause.lasting_id(), by, player, kind, number);
        let hash = blake3::hash(crate::to_json(&parts).as_bytes()).to_hex();
        let id = format!("{ID_PREFIX}{}", &hash[..ID_DIGITS]);
        id.parse().expect("it is short and plain")
    }

    /// Whether [`Self::id`] could give it. Another event with such an id would keep a follow-up out of the log.
    pub fn reserves(id: &str) -> bool {
        id.strip_prefix(ID_PREFIX).is_some_and(|digits| {
            digits.len() == ID_DIGITS && digits.bytes().all(|digit| digit.is_ascii_hexdigit())
        })
    }
}

impl Input {
    pub fn news(&self) -> Option<&News> {
        match self {
            Self::FollowUpArrived(follow_up) => Some(&follow_up.news),
            _ => None,
        }
    }
}
