//! Which of a player's masteries, passives and abilities have a boost that is on.

use schemars::JsonSchema;
use serde::Serialize;
use tollgate_events::{Id, Timestamp};

use super::{Player, World};
use crate::rules::Boost;

#[derive(Serialize, JsonSchema)]
pub(crate) struct BoostOn<'a> {
    pub profession: &'a Id,
    /// The mastery, the passive or the ability.
    pub source: &'a Id,
    pub boost: &'a Boost,
    /// Null for one that does not end.
    until: Option<Timestamp>,
}

impl World {
    pub(crate) fn boosts_of<'a>(
        &'a self,
        player: &'a Player,
        at: Timestamp,
    ) -> impl Iterator<Item = BoostOn<'a>> {
        let slotted =
            (player.slots.iter()).filter_map(|id| self.rules.professions.get_key_value(id));
        slotted.flat_map(move |(profession, entry)| {
            let job = player.job(profession);
            let mastery = job
                .mastery_in(entry)
                .map(|(id, mastery)| (id, &mastery.boost, None));
            let passives = (entry.passives.iter())
                .filter(move |(_, passive)| {
                    passive.boost.is_some() && self.has_passive(job, passive)
                })
                .map(|(id, passive)| (id, &passive.boost, None));
            let used = player
                .holdings
                .boosts
                .iter()
                .filter(move |((own, _), _)| own == profession);
            let abilities = used.filter_map(move |((_, id), times)| {
                Some((
                    id,
                    &entry.abilities.get(id)?.boost,
                    Some(times.running(at)?),
                ))
            });
            let all = mastery.into_iter().chain(passives).chain(abilities);
            all.filter_map(move |(source, boost, until)| {
                Some(BoostOn {
                    profession,
                    source,
                    boost: boost.as_ref()?,
                    until,
                })
            })
        })
    }
}
