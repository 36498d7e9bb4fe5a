//! The list of professions, for a game's menu.

use schemars::JsonSchema;
use serde::Serialize;
use tollgate_events::{Amount, Id, Map, Quantity};

use crate::rules::{Ability, Mastery, Passive, Profession, Rules, Trait};

const PAGE_SIZE: usize = 14;

/// One page of the professions, in the book's order.
#[derive(Serialize, JsonSchema)]
pub struct ProfessionsPage<'a> {
    /// From 1.
    page: u32,
    pages: usize,
    total: usize,
    professions: Vec<ProfessionView<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct ProfessionView<'a> {
    profession: &'a Id,
    name: &'a str,
    group: Option<&'a Id>,
    earns_coins: bool,
    charters: &'a [Id],
    actions: Vec<ActionView<'a>>,
    masteries: &'a Map<Id, Mastery>,
    passives: &'a Map<Id, Passive>,
    traits: &'a Map<Id, Trait>,
    abilities: &'a Map<Id, Ability>,
    tools: Vec<&'a Id>,
}

#[derive(Serialize, JsonSchema)]
struct ActionView<'a> {
    action: &'a Id,
    /// More ids or patterns that are paid the same.
    #[serde(skip_serializing_if = "<[Id]>::is_empty")]
    matches: &'a [Id],
    /// Null for an entry that has its own `pay`.
    tier: Option<&'a Id>,
    /// Below zero it is a fine.
    base: Amount,
    currency: &'a Id,
    /// The lowest that is paid for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    rank: Option<&'a Id>,
    xp: Quantity,
}

impl<'a> ProfessionsPage<'a> {
    pub(super) fn new(rules: &'a Rules, page: u32) -> Self {
        let skipped = (page.saturating_sub(1) as usize).saturating_mul(PAGE_SIZE);
        let shown = rules.professions.iter().skip(skipped).take(PAGE_SIZE);
        Self {
            page,
            pages: rules.professions.len().div_ceil(PAGE_SIZE),
            total: rules.professions.len(),
            professions: shown
                .map(|(id, profession)| ProfessionView::new(rules, id, profession))
                .collect(),
        }
    }
}

impl<'a> ProfessionView<'a> {
    fn new(rules: &'a Rules, id: &'a Id, profession: &'a Profession) -> Self {
        let actions = rules
            .actions
            .iter()
            .filter(|(_, action)| action.is_for(id))
            .map(|(id, action)| ActionView {
                action: id,
                matches: &action.matches,
                tier: action.tier.as_ref(),
                base: rules.base(action),
                currency: rules.currency_of(action),
                rank: action.rank.as_ref(),
                xp: action.xp,
            });
        Self {
            profession: id,
            name: profession
                .name
                .as_ref()
                .map_or(id.as_str(), |name| name.as_str()),
            group: profession.group.as_ref(),
            earns_coins: profession.earns_coins,
            charters: profession.charters_of(id),
            actions: actions.collect(),
            masteries: &profession.masteries,
            passives: &profession.passives,
            traits: &profession.traits,
            abilities: &profession.abilities,
            tools: profession
                .tools
                .iter()
                .chain(&profession.fallback_tools)
                .collect(),
        }
    }
}
