use tollgate_bonus::Occasion;
use tollgate_events::{Amount, Id, Measure, Zone, input::Action};
use tollgate_gate::{Block, Spot};

use super::lifts::Lift;
use crate::{
    rules::{CatalogueAction, Profession},
    state::Job,
};

/// An action that has passed the gate.
pub(super) struct Work<'a> {
    pub action: &'a Action,
    pub entry: &'a CatalogueAction,
    /// The entry's, in the catalogue.
    pub place: usize,
    pub profession_id: &'a Id,
    pub profession: &'a Profession,
    /// For one. Below zero it is a fine.
    pub base: Amount,
    pub job: &'a Job,
    pub occasion: &'a Occasion<'a>,
    pub spot: Spot<'a>,
    pub block: Block,
    pub zone: Zone,
    pub idle_s: Measure,
    /// All that are on, whichever entries they are for.
    pub lifts: &'a [Lift<'a>],
    /// As the action gives each, or else as the book's links find it.
    pub night: bool,
    pub health: Option<Measure>,
}
