//! How a town's fate is shown.

use maud::Markup;

use super::card::badge;
use crate::{format::humanize, queries::TownSummary};

pub(crate) fn town_status(town: &TownSummary) -> Markup {
    match &town.fell_by {
        Some(reason) => badge("bad", format!("Fell: {}", humanize(reason).to_lowercase())),
        None => badge("good", "Standing"),
    }
}
