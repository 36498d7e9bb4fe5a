use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::explanation::{Explanation, require_message};
use crate::{Id, Timestamp, diagnose::nearest};

codes! {
    #[derive(JsonSchema)]
    pub enum RefusalReason {
        UnknownProfession = "unknown_profession",
        AlreadySelected = "already_selected",
        NoFreeSlot = "no_free_slot",
        NotSelected = "not_selected",
        UnknownMastery = "unknown_mastery",
        MasteryChosen = "mastery_chosen",
        RankTooLow = "rank_too_low",
        UnknownCurrency = "unknown_currency",
        SelfTransfer = "self_transfer",
        UnknownPlayer = "unknown_player",
        InsufficientFunds = "insufficient_funds",
        UnknownItem = "unknown_item",
        InvalidLevel = "invalid_level",
        AlreadyOwned = "already_owned",
        BoosterActive = "booster_active",
        TimerFull = "timer_full",
        UnknownCharter = "unknown_charter",
        CompanyExists = "company_exists",
        UnknownCompany = "unknown_company",
        AlreadyEmployed = "already_employed",
        NotEmployed = "not_employed",
        UnknownTool = "unknown_tool",
        NoProfession = "no_profession",
        UnknownAbility = "unknown_ability",
        OnCooldown = "on_cooldown",
        NoRevealToken = "no_reveal_token",
        WalletFrozen = "wallet_frozen",
        AlreadyReversed = "already_reversed",
        NotInPreset = "not_in_preset",
        UnknownSkill = "unknown_skill",
        UnknownFood = "unknown_food",
        UnknownPerk = "unknown_perk",
        PerkTaken = "perk_taken",
        ChoiceMade = "choice_made",
        LevelTooLow = "level_too_low",
        WrongParent = "wrong_parent",
        UnknownAchievement = "unknown_achievement",
        AchievementHeld = "achievement_held",
        TierLocked = "tier_locked",
        InCombat = "in_combat",
        NoRunSteps = "no_run_steps",
        NoWorshipPoints = "no_worship_points",
        TownExists = "town_exists",
        UnknownTown = "unknown_town",
        TownFallen = "town_fallen",
        AlreadyResident = "already_resident",
        NotResident = "not_resident",
        ResidentDead = "resident_dead",
        NoActionPoints = "no_action_points",
        Starving = "starving",
        NotAdjacent = "not_adjacent",
        OffTheMap = "off_the_map",
        NotAtBase = "not_at_base",
        AtBase = "at_base",
        NoItems = "no_items",
        UnknownBuilding = "unknown_building",
        AlreadyBuilt = "already_built",
        NeedsBuilding = "needs_building",
        TopLevel = "top_level",
        PowerFull = "power_full",
        NoMonsters = "no_monsters",
        NoRelay = "no_relay",
    }
}

/// `request.refused`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(transform = require_message)]
pub struct Refusal {
    pub reason: RefusalReason,
    #[serde(flatten)]
    pub explanation: Explanation,
    /// With `on_cooldown`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ready_at: Option<Timestamp>,
    /// With `on_cooldown`: whether the player's cooldown pass is on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cooldown_pass: Option<bool>,
}

impl Refusal {
    pub(super) fn new(reason: RefusalReason, explanation: Explanation) -> Self {
        Self {
            reason,
            explanation,
            ready_at: None,
            cooldown_pass: None,
        }
    }

    /// Adds whichever of `known` is most like `unknown`.
    pub fn suggesting<'a>(
        mut self,
        unknown: &str,
        known: impl IntoIterator<Item = &'a Id>,
    ) -> Self {
        self.explanation.nearest = nearest(unknown, known).cloned();
        self
    }
}
