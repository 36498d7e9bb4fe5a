use tollgate_events::{Measure, Zone, input::Action};
use tollgate_gate::{Block, Spot};

use crate::{
    rules::{CatalogueAction, Profession},
    state::Job,
};

/// An action that has passed the gate.
pub(super) struct Work<'a> {
    pub action: &'a Action,
    pub entry: &'a CatalogueAction,
    pub profession: &'a Profession,
    pub job: &'a Job,
    pub spot: Spot<'a>,
    pub block: Block,
    pub zone: Zone,
    pub idle_s: Measure,
}
