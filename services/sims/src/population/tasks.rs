//! What each profession's sims do, and how often. It all comes from the catalogue.

use tollgate_events::{Amount, Id, Map};
use tollgate_payout::rules::{CatalogueAction, Rules};
use tollgate_progression::rules::Preset;

/// The weight of an action that states none, and pays no more than the catalogue's usual pay.
const ORDINARY_WEIGHT: u32 = 100;
/// The most in a row of a profession's most frequent action.
const LONGEST_RUN: u32 = 10;

/// One of a profession's actions.
pub(super) struct Task {
    pub action: Id,
    /// Its share of the profession's actions.
    pub weight: u32,
    /// The most that are done in a row.
    pub longest_run: u32,
    pub once_per_chunk: bool,
    pub rank: Option<Id>,
    /// The tool that it takes, with the most energy that a swing costs.
    pub tool: Option<(Id, Amount)>,
}

impl Task {
    /// The odds of starting a run of it. Long runs start less often, so that its share stays its weight.
    pub(super) fn odds(&self) -> u32 {
        self.weight * 2 * LONGEST_RUN / (self.longest_run + 1)
    }
}

/// The median pay of the actions that pay. It is the sims' measure of what is much or little.
pub(super) fn usual_pay(rules: &Rules) -> Amount {
    let pays = rules.actions.values().map(|entry| rules.base(entry));
    let mut pays = Vec::from_iter(pays.filter(|pay| *pay > Amount::ZERO));
    pays.sort();
    let median = pays.get(pays.len().saturating_sub(1) / 2);
    median.copied().unwrap_or(Amount::whole(1))
}

/// By profession. One with nothing to do has no entry.
pub(super) fn all(rules: &Rules, preset: &Preset) -> Map<Id, Vec<Task>> {
    let usual = usual_pay(rules);
    let professions = rules.professions.keys();
    professions
        .map(|id| (id.clone(), of(rules, preset, id, usual)))
        .filter(|(_, tasks)| !tasks.is_empty())
        .collect()
}

fn of(rules: &Rules, preset: &Preset, profession: &Id, usual: Amount) -> Vec<Task> {
    let own = || (rules.actions.iter()).filter(|(_, entry)| entry.is_for(profession));
    let is_paid = own().any(|(_, entry)| rules.base(entry) > Amount::ZERO);
    let weight = |entry: &CatalogueAction| match (entry.weight, rules.base(entry)) {
        (Some(stated), _) => stated.0,
        (None, pay) if pay < Amount::ZERO || (pay == Amount::ZERO && is_paid) => 0,
        (None, pay) => weight_by_pay(pay, usual),
    };
    let heaviest = own().map(|(_, entry)| weight(entry)).max().unwrap_or(0);
    // The odds of a whole catalogue must add up within a `u32`, whatever weights it states.
    let scale = heaviest.div_ceil(10_000);
    own()
        .filter(|(_, entry)| weight(entry) > 0)
        .map(|(key, entry)| Task {
            action: entry.example(key),
            weight: weight(entry).div_ceil(scale),
            longest_run: (weight(entry) * LONGEST_RUN).div_ceil(heaviest),
            once_per_chunk: entry.once_per_chunk,
            rank: entry.rank.clone(),
            tool: tool_for(preset, entry),
        })
        .collect()
}

/// What pays twice the usual is done a quarter as often, so that rare finds stay a small part of an income.
fn weight_by_pay(pay: Amount, usual: Amount) -> u32 {
    let weight = i128::from(ORDINARY_WEIGHT);
    let thousandths = usual.millionths() * 1000 / pay.max(usual).millionths();
    (weight * thousandths * thousandths / 1_000_000).max(1) as u32
}

/// The preset's first tool for the action's skill, where swings cost energy.
fn tool_for(preset: &Preset, entry: &CatalogueAction) -> Option<(Id, Amount)> {
    preset.energy.as_ref()?;
    let skill = entry.skill.as_ref()?;
    let mut tools = preset.tools.iter();
    let (id, tool) = tools.find(|(_, tool)| tool.skill.as_ref() == Some(skill))?;
    Some((id.clone(), tool.cost.amount()))
}
