//! What each profession's sims do, and how often. It all comes from the catalogue.

use tollgate_events::{Amount, Id, Map};
use tollgate_payout::rules::{CatalogueAction, Rules};
use tollgate_progression::rules::Preset;

use crate::weights::{Weights, usual_pay};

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
    let weights = Weights {
        rules,
        usual_pay: usual,
        is_paid: own().any(|(_, entry)| rules.base(entry) > Amount::ZERO),
        parts: 1,
    };
    let weight = |entry| weights.of(entry);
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

/// The preset's first tool for the action's skill, where swings cost energy.
fn tool_for(preset: &Preset, entry: &CatalogueAction) -> Option<(Id, Amount)> {
    preset.energy.as_ref()?;
    let skill = entry.skill.as_ref()?;
    let mut tools = preset.tools.iter();
    let (id, tool) = tools.find(|(_, tool)| tool.skill.as_ref() == Some(skill))?;
    Some((id.clone(), tool.cost.amount()))
}
