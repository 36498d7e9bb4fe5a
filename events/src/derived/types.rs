//! The one declaration of each derived type. [`DerivedType`] says what the fields mean.

use serde::Serialize;

use super::{town::*, *};
use crate::{
    DerivedType, Id,
    diagnose::{self, Fault},
    ledger::CoinMove,
};

derived! {
    pub enum DerivedBody;

    // Payout's.
    PayoutIssued(Box<Receipt>) = "payout.issued" {
        owners: [Payout], scope: ToPlayer, moves: true, read_downstream: false,
    }
    PayoutSkipped(Skip) = "payout.skipped" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    RequestRefused(Refusal) = "request.refused" {
        owners: [Progression, Payout, Town], scope: Either, moves: false, read_downstream: false,
    }
    CoinsMoved(CoinMove) = "coins.moved" {
        owners: [Payout], scope: ToPlayer, moves: true, read_downstream: false,
    }
    PayslipIssued(Payslip) = "payslip.issued" {
        owners: [Payout], scope: ToPlayer, moves: true, read_downstream: false,
    }
    XpGained(XpGained) = "xp.gained" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    RankReached(RankReached) = "rank.reached" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    RankKept(RankReached) = "rank.kept" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    SlotFilled(Slot) = "slot.filled" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    SlotEmptied(Slot) = "slot.emptied" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    MasteryGained(MasteryGained) = "mastery.gained" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    ItemPurchased(Purchase) = "item.purchased" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    RushBegan(RushBegan) = "rush.began" {
        owners: [Payout], scope: World, moves: false, read_downstream: false,
    }
    CompanyOpened(CompanyOpened) = "company.opened" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    EmploymentBegan(Employment) = "employment.began" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    EmploymentEnded(Employment) = "employment.ended" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    ShiftChanged(ShiftChanged) = "shift.changed" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    ZoneEntered(ZoneEntered) = "zone.entered" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    ZonesRevealed(ZonesRevealed) = "zones.revealed" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    DropGranted(DropGranted) = "drop.granted" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    AbilityUsed(AbilityUsed) = "ability.used" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    FreezeChanged(FreezeChanged) = "freeze.changed" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    ReversalApplied(ReversalApplied) = "reversal.applied" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    RankLost(RankReached) = "rank.lost" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }
    CoinsRecovered(CoinMove) = "coins.recovered" {
        owners: [Payout], scope: ToPlayer, moves: true, read_downstream: false,
    }
    JobsImported(JobsImported) = "jobs.imported" {
        owners: [Payout], scope: ToPlayer, moves: false, read_downstream: false,
    }

    // Progression's.
    SkillsImported(SkillsImported) = "skills.imported" {
        owners: [Progression], scope: ToPlayer, moves: false, read_downstream: false,
    }
    EffortSpent(Effort) = "effort.spent" {
        owners: [Progression], scope: ToPlayer, moves: false, read_downstream: false,
    }
    EffortRefused(EffortRefused) = "effort.refused" {
        owners: [Progression], scope: ToPlayer, moves: false, read_downstream: true,
    }
    SkillTrained(SkillXp) = "skill.trained" {
        owners: [Progression], scope: ToPlayer, moves: false, read_downstream: false,
    }
    LevelReached(LevelReached) = "level.reached" {
        owners: [Progression], scope: ToPlayer, moves: false, read_downstream: false,
    }
    GaugesRefilled(Refill) = "gauges.refilled" {
        owners: [Progression], scope: ToPlayer, moves: false, read_downstream: false,
    }
    PlayerSlept(Slept) = "player.slept" {
        owners: [Progression], scope: ToPlayer, moves: false, read_downstream: false,
    }
    PlayerPassedOut(PassedOut) = "player.passed_out" {
        owners: [Progression], scope: ToPlayer, moves: false, read_downstream: true,
    }
    KnockoutSuffered(KnockoutSuffered) = "knockout.suffered" {
        owners: [Progression], scope: ToPlayer, moves: false, read_downstream: true,
    }
    PlayerRespawned(Respawned) = "player.respawned" {
        owners: [Progression], scope: ToPlayer, moves: false, read_downstream: false,
    }
    MealEaten(MealEaten) = "meal.eaten" {
        owners: [Progression], scope: ToPlayer, moves: false, read_downstream: false,
    }
    DamageTaken(DamageTaken) = "damage.taken" {
        owners: [Progression], scope: ToPlayer, moves: false, read_downstream: false,
    }
    DodgeArmed(DodgeArmed) = "dodge.armed" {
        owners: [Progression], scope: ToPlayer, moves: false, read_downstream: false,
    }
    AttackDodged(AttackDodged) = "attack.dodged" {
        owners: [Progression], scope: ToPlayer, moves: false, read_downstream: false,
    }
    RunMade(RunMade) = "run.made" {
        owners: [Progression], scope: ToPlayer, moves: false, read_downstream: false,
    }
    WorshipAnswered(WorshipAnswered) = "worship.answered" {
        owners: [Progression], scope: ToPlayer, moves: false, read_downstream: false,
    }
    PerkGained(PerkGained) = "perk.gained" {
        owners: [Progression], scope: ToPlayer, moves: false, read_downstream: false,
    }
    AchievementEarned(AchievementEarned) = "achievement.earned" {
        owners: [Progression], scope: ToPlayer, moves: false, read_downstream: false,
    }
    ProfileUpdated(ProfileUpdated) = "profile.updated" {
        owners: [Progression], scope: ToPlayer, moves: false, read_downstream: false,
    }

    ..Town(InTown)
}

derived! {
    pub enum TownFact;

    Established(Established) = "town.established" {
        owners: [Town], scope: Either, moves: false, read_downstream: false,
    }
    Advanced(Works) = "town.advanced" {
        owners: [Town], scope: ToPlayer, moves: false, read_downstream: false,
    }
    Fell(Ending) = "town.fell" {
        owners: [Town], scope: World, moves: false, read_downstream: false,
    }
    Settled(Vitals) = "resident.settled" {
        owners: [Town], scope: ToPlayer, moves: false, read_downstream: false,
    }
    Arrived(Arrived) = "resident.arrived" {
        owners: [Town], scope: ToPlayer, moves: false, read_downstream: false,
    }
    Died(Ending) = "resident.died" {
        owners: [Town], scope: ToPlayer, moves: false, read_downstream: false,
    }
    VitalsChanged(VitalsChanged) = "vitals.changed" {
        owners: [Town], scope: ToPlayer, moves: false, read_downstream: false,
    }
    ItemsMoved(ItemMove) = "items.moved" {
        owners: [Town], scope: Either, moves: true, read_downstream: false,
    }
    SearchEnded(SearchEnded) = "search.ended" {
        owners: [Town], scope: ToPlayer, moves: false, read_downstream: false,
    }
    BuildingCompleted(BuildingCompleted) = "building.completed" {
        owners: [Town], scope: ToPlayer, moves: false, read_downstream: false,
    }
    PoleRaised(OnHex) = "pole.raised" {
        owners: [Town], scope: ToPlayer, moves: false, read_downstream: false,
    }
    PoleDestroyed(PoleDestroyed) = "pole.destroyed" {
        owners: [Town], scope: World, moves: false, read_downstream: false,
    }
    RelayCorrupted(RelayCorrupted) = "relay.corrupted" {
        owners: [Town], scope: World, moves: false, read_downstream: false,
    }
    RelayCleared(OnHex) = "relay.cleared" {
        owners: [Town], scope: ToPlayer, moves: false, read_downstream: false,
    }
    PowerDrained(PowerChanged) = "power.drained" {
        owners: [Town], scope: World, moves: false, read_downstream: false,
    }
    PowerRestored(PowerChanged) = "power.restored" {
        owners: [Town], scope: ToPlayer, moves: false, read_downstream: false,
    }
    MonstersSlain(MonstersSlain) = "monsters.slain" {
        owners: [Town], scope: ToPlayer, moves: false, read_downstream: false,
    }
    TollTaken(TollTaken) = "toll.taken" {
        owners: [Town], scope: ToPlayer, moves: false, read_downstream: false,
    }
    HordesMarched(HordesMarched) = "hordes.marched" {
        owners: [Town], scope: World, moves: false, read_downstream: false,
    }
    SiegeResolved(Siege) = "siege.resolved" {
        owners: [Town], scope: World, moves: false, read_downstream: false,
    }
    Produced(Produced) = "production.ended" {
        owners: [Town], scope: World, moves: false, read_downstream: false,
    }
    NightTallied(NightTallied) = "night.tallied" {
        owners: [Town], scope: World, moves: false, read_downstream: false,
    }
}

/// A town event's data: the town, then the fields of the fact.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct InTown {
    pub town: Id,
    #[serde(flatten)]
    pub fact: TownFact,
}

impl InTown {
    fn parse(type_name: &str, data: &str) -> Option<Result<Box<Self>, Fault>> {
        #[derive(serde::Deserialize)]
        struct Place {
            town: Id,
        }
        let fact = TownFact::parse(type_name, data)?;
        Some(
            diagnose::parse(data)
                .and_then(|Place { town }| Ok(Box::new(Self { town, fact: fact? }))),
        )
    }
}
