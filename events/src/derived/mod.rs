//! What the rules make of an input.

pub mod town;

mod facts;
mod imported;
mod progression;
mod receipt;
mod refusal;
mod stored;

pub use facts::*;
pub use imported::*;
pub use progression::*;
pub use receipt::{Evidence, Receipt, STEPS_WITH_FACTORS, Skip, SkipReason};
pub use refusal::{Refusal, RefusalReason};
pub use stored::StoredDerived;

use serde::{Deserialize, Serialize, Serializer, ser::SerializeMap};
use serde_json::value::RawValue;
use uuid::Uuid;

use self::town::InTown;
use crate::{
    Amount, Id, Timestamp,
    diagnose::{self, Fault, quote},
    ledger::{self, Account, Move},
    quick, to_json,
};

/// A derived event as the rules make it and fold it: without its id, and all else that follows from its input.
#[derive(Debug, Clone, PartialEq)]
pub struct BareDerived {
    pub at: Timestamp,
    pub player: Option<Id>,
    pub body: DerivedBody,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Derived {
    pub id: Uuid,
    pub world: Id,
    /// When the input was applied: its own `at`, unless the player's time had already passed that.
    pub at: Timestamp,
    pub player: Option<Id>,
    pub cause: Id,
    pub body: DerivedBody,
}

event_bodies! {
    pub enum DerivedBody {
        PayoutIssued(Box<Receipt>) = "payout.issued",
        PayoutSkipped(Skip) = "payout.skipped",
        RequestRefused(Refusal) = "request.refused",
        CoinsMoved(Move) = "coins.moved",
        PayslipIssued(Payslip) = "payslip.issued",
        XpGained(XpGained) = "xp.gained",
        RankReached(RankReached) = "rank.reached",
        RankKept(RankReached) = "rank.kept",
        SlotFilled(Slot) = "slot.filled",
        SlotEmptied(Slot) = "slot.emptied",
        MasteryGained(MasteryGained) = "mastery.gained",
        ItemPurchased(Purchase) = "item.purchased",
        RushBegan(RushBegan) = "rush.began",
        CompanyOpened(CompanyOpened) = "company.opened",
        EmploymentBegan(Employment) = "employment.began",
        EmploymentEnded(Employment) = "employment.ended",
        ShiftChanged(ShiftChanged) = "shift.changed",
        ZoneEntered(ZoneEntered) = "zone.entered",
        ZonesRevealed(ZonesRevealed) = "zones.revealed",
        DropGranted(DropGranted) = "drop.granted",
        AbilityUsed(AbilityUsed) = "ability.used",
        FreezeChanged(FreezeChanged) = "freeze.changed",
        ReversalApplied(ReversalApplied) = "reversal.applied",
        RankLost(RankReached) = "rank.lost",
        CoinsRecovered(Move) = "coins.recovered",
        JobsImported(JobsImported) = "jobs.imported",
        SkillsImported(SkillsImported) = "skills.imported",
        EffortSpent(Effort) = "effort.spent",
        EffortRefused(EffortRefused) = "effort.refused",
        SkillTrained(SkillXp) = "skill.trained",
        LevelReached(LevelReached) = "level.reached",
        GaugesRefilled(Refill) = "gauges.refilled",
        PlayerSlept(Slept) = "player.slept",
        PlayerPassedOut(PassedOut) = "player.passed_out",
        KnockoutSuffered(KnockoutSuffered) = "knockout.suffered",
        PlayerRespawned(Respawned) = "player.respawned",
        MealEaten(MealEaten) = "meal.eaten",
        DamageTaken(DamageTaken) = "damage.taken",
        DodgeArmed(DodgeArmed) = "dodge.armed",
        AttackDodged(AttackDodged) = "attack.dodged",
        RunMade(RunMade) = "run.made",
        WorshipAnswered(WorshipAnswered) = "worship.answered",
        PerkGained(PerkGained) = "perk.gained",
        AchievementEarned(AchievementEarned) = "achievement.earned",
        ProfileUpdated(ProfileUpdated) = "profile.updated",
        ..Town(InTown)
    }
}

impl DerivedBody {
    /// The money that this moves for `player`. Every balance, in memory and in SQL, is a sum of these.
    pub fn moves(&self, player: Option<&Id>) -> impl Iterator<Item = Move> + use<> {
        let entry = |from, to, currency: &Id, amount, reason| Move {
            from,
            to,
            currency: currency.clone(),
            amount,
            reason,
        };
        let moves = match (self, player) {
            (DerivedBody::CoinsMoved(coins) | DerivedBody::CoinsRecovered(coins), _) => {
                [Some(coins.clone()), None]
            }
            (DerivedBody::PayoutIssued(receipt), Some(player)) => {
                let Receipt {
                    currency,
                    net,
                    tax,
                    company,
                    ..
                } = &**receipt;
                let payee = company
                    .as_ref()
                    .map_or_else(|| Account::player(player), Account::company);
                let labour = || const { Account::system(ledger::LABOUR) };
                [
                    Some(entry(
                        labour(),
                        payee,
                        currency,
                        *net,
                        const { Id::literal("payout") },
                    )),
                    Some(entry(
                        labour(),
                        const { Account::system(ledger::TAX) },
                        currency,
                        *tax,
                        const { Id::literal("tax") },
                    )),
                ]
            }
            (
                DerivedBody::PayslipIssued(Payslip {
                    company,
                    amount,
                    currency,
                }),
                Some(player),
            ) => [
                Some(entry(
                    Account::company(company),
                    Account::player(player),
                    currency,
                    *amount,
                    Id::literal("payslip"),
                )),
                None,
            ],
            _ => [None, None],
        };
        moves
            .into_iter()
            .flatten()
            .filter(|entry| entry.amount != Amount::ZERO)
    }

    fn parse_stored(type_name: &str, data: &RawValue) -> Result<Self, Fault> {
        let unknown = || {
            Fault::value(
                &["type"],
                format!("this build does not know {}", quote(type_name)),
            )
        };
        Self::parse(type_name, data.get()).ok_or_else(unknown)?
    }

    /// Whether payout must see a progression event of this type. It need not even read the others.
    pub fn is_read_downstream(type_name: &str) -> bool {
        matches!(
            type_name,
            "effort.refused" | "player.passed_out" | "knockout.suffered"
        )
    }

    /// The skill XP that this event gives.
    pub fn skill_xp(&self) -> &[SkillXp] {
        match self {
            Self::EffortSpent(effort) => &effort.xp,
            Self::SkillsImported(imported) => &imported.xp,
            Self::SkillTrained(trained) => std::slice::from_ref(trained),
            _ => &[],
        }
    }

    /// The skill levels that this event applies.
    pub fn skill_levels(&self) -> &[LevelReached] {
        match self {
            Self::LevelReached(reached) => std::slice::from_ref(reached),
            Self::SkillsImported(imported) => &imported.levels,
            _ => &[],
        }
    }

    /// The gauges that this event sets.
    pub fn gauges(&self) -> Gauges {
        match self {
            Self::EffortSpent(Effort { gauges, .. })
            | Self::GaugesRefilled(Refill { gauges, .. })
            | Self::PlayerSlept(Slept { gauges, .. })
            | Self::PlayerPassedOut(PassedOut { gauges, .. })
            | Self::KnockoutSuffered(KnockoutSuffered { gauges, .. })
            | Self::PlayerRespawned(Respawned { gauges, .. })
            | Self::MealEaten(MealEaten { gauges, .. })
            | Self::DamageTaken(DamageTaken { gauges, .. })
            | Self::RunMade(RunMade { gauges, .. })
            | Self::WorshipAnswered(WorshipAnswered { gauges, .. }) => *gauges,
            _ => Gauges::default(),
        }
    }
}

impl BareDerived {
    pub fn moves(&self) -> impl Iterator<Item = Move> {
        self.body.moves(self.player.as_ref())
    }
}

impl Derived {
    pub fn moves(&self) -> impl Iterator<Item = Move> {
        self.body.moves(self.player.as_ref())
    }

    /// What it serializes to.
    pub fn to_json(&self) -> String {
        let mut json = Vec::with_capacity(640);
        let is_written = quick::write_derived(&mut json, self);
        String::from_utf8(json)
            .ok()
            .filter(|_| is_written)
            .unwrap_or_else(|| to_json(self))
    }

    /// Reads what it serializes to.
    pub fn parse(json: &str) -> Result<Self, Fault> {
        #[derive(Deserialize)]
        struct Envelope<'a> {
            id: Uuid,
            world: Id,
            #[serde(rename = "type")]
            type_name: &'a str,
            at: Timestamp,
            player: Option<Id>,
            cause: Id,
            #[serde(borrow)]
            data: &'a RawValue,
        }
        let Envelope {
            id,
            world,
            type_name,
            at,
            player,
            cause,
            data,
        } = diagnose::parse(json)?;
        Ok(Self {
            id,
            world,
            at,
            player,
            cause,
            body: DerivedBody::parse_stored(type_name, data)?,
        })
    }
}

impl Serialize for Derived {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("id", &self.id)?;
        map.serialize_entry("world", &self.world)?;
        map.serialize_entry("type", self.body.type_name())?;
        map.serialize_entry("at", &self.at)?;
        if let Some(player) = &self.player {
            map.serialize_entry("player", player)?;
        }
        map.serialize_entry("cause", &self.cause)?;
        map.serialize_entry("data", &self.body)?;
        map.end()
    }
}
