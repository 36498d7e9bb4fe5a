//! Which parts of an import each player has had. Each part comes once, for good, however the parts are split.

use serde::{Deserialize, Serialize};
use tollgate_collections::HashMap;
use tollgate_events::{
    Id,
    diagnose::quote,
    input::{Event, Import, ImportPart, Input},
};
use tollgate_protocol::answer::{RejectReason, Rejection};

use super::{books::Books, fingerprint::digest_of_texts};
use crate::import::NOTHING_NEW;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Imports(HashMap<PlayerKey, Imported>);

/// A hash of the world and the player.
type PlayerKey = [u8; 12];

/// All that one player's imports have given.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Imported {
    /// In order of name.
    parts: Box<[PartHash]>,
    slots_bought: u32,
    professions: u32,
    is_named: bool,
}

/// A name is compared with all its player's parts, which may be thousands of instances, and a value with one.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct PartHash {
    name: [u8; 8],
    value: [u8; 4],
}

impl Imports {
    /// Writes into an import what the log must say of it, or rejects it. Any other event is left alone.
    pub(super) fn admit(
        &self,
        staged: &Self,
        books: &Books,
        event: &mut Event,
    ) -> Result<(), Rejection> {
        let (Input::PlayerImported(import), Some(player)) = (&mut event.body, &event.player) else {
            return Ok(());
        };
        let key = player_key(&event.world, player);
        let earlier = staged.0.get(&key).or_else(|| self.0.get(&key));
        // An export of inputs has no names, and says which of its imports had one.
        import.named = Some(import.name.is_some() || import.named == Some(true));
        import.passed_over = match earlier {
            Some(earlier) => earlier.parts_to_pass_over(import)?,
            None => Vec::new(),
        };
        let given = import.given();
        let (slots_bought, professions) =
            earlier.map_or((0, 0), |had| (had.slots_bought, had.professions));
        books.check_slots(
            slots_bought + given.slots_bought.0,
            professions as usize + given.professions.len(),
        )
    }

    /// As [`Self::evolve`], for a batch that lies on `stored`.
    pub(super) fn stage(&mut self, stored: &Self, event: &Event) {
        if let Some((key, import)) = import_in(event) {
            let earlier = || stored.0.get(&key).cloned().unwrap_or_default();
            self.0.or_insert_with(key, earlier).add(import);
        }
    }

    pub(super) fn evolve(&mut self, event: &Event) {
        if let Some((key, import)) = import_in(event) {
            self.0.or_insert_with(key, Imported::default).add(import);
        }
    }
}

impl Imported {
    /// The parts of `import` that the player has had. One with another value must not be dropped in silence.
    fn parts_to_pass_over(&self, import: &Import) -> Result<Vec<String>, Rejection> {
        let rejected =
            |message: String| Err(Rejection::new(RejectReason::AlreadyImported, message));
        let parts = import.parts();
        let mut same = Vec::new();
        for part in &parts {
            let hash = PartHash::of(part);
            let place = self.parts.binary_search_by_key(&hash.name, |had| had.name);
            match place.ok().map(|place| self.parts[place]) {
                Some(had) if had.value == hash.value => same.push(part.name.to_string()),
                Some(_) => {
                    return rejected(format!(
                        "{} has been imported for this player with another value, which stands",
                        quote(&part.name)
                    ));
                }
                None => {}
            }
        }
        let brings_a_name = import.named == Some(true) && !self.is_named;
        if same.len() == parts.len() && !brings_a_name {
            return rejected(NOTHING_NEW.into());
        }
        Ok(same)
    }

    fn add(&mut self, import: &Import) {
        let given = import.given();
        let parts = given.parts();
        let hashes = parts.iter().map(PartHash::of);
        self.parts = self.parts.iter().copied().chain(hashes).collect();
        self.parts.sort_by_key(|part| part.name);
        self.slots_bought += given.slots_bought.0;
        self.professions += given.professions.len() as u32;
        // Version 0.1 did not say. Running its file again must not bring back a name that was erased since.
        self.is_named |= import.named != Some(false);
    }
}

impl PartHash {
    fn of(ImportPart { name, value }: &ImportPart) -> Self {
        let scratch = &mut Vec::with_capacity(64);
        Self {
            name: digest_of_texts(scratch, &[name]),
            value: digest_of_texts(scratch, &[value]),
        }
    }
}

fn import_in(event: &Event) -> Option<(PlayerKey, &Import)> {
    match (&event.body, &event.player) {
        (Input::PlayerImported(import), Some(player)) => {
            Some((player_key(&event.world, player), import))
        }
        _ => None,
    }
}

fn player_key(world: &Id, player: &Id) -> PlayerKey {
    digest_of_texts(&mut Vec::new(), &[world, player])
}
