//! Cuts a player's import into as many events as its goods need.

use std::borrow::Cow;

use tollgate_engine::import::Vocabulary;
use tollgate_events::{
    Id,
    input::Import,
    limits::{EVENT_BYTES, INSTANCES},
    to_json,
};

/// The rest of an event is kept for its envelope.
const DATA_BYTES: usize = EVENT_BYTES - 1024;
/// The punctuation around a part, and its field's name in `passed_over`.
const PART_BYTES: usize = 32;

struct Batches {
    full: Vec<Import>,
    last: Import,
    bytes: usize,
    instances: u32,
}

/// The first has all that is not goods. The same goods are cut the same way, whatever their order in the file.
pub(crate) fn of<'a>(import: &'a Import, vocabulary: &Vocabulary) -> Vec<Cow<'a, Import>> {
    if import.items.is_empty() && import.instances.is_empty() {
        return vec![Cow::Borrowed(import)];
    }
    let mut first = import.clone();
    let mut items = std::mem::take(&mut first.items);
    let mut instances = std::mem::take(&mut first.instances);
    items.sort_keys();
    instances.sort_keys();
    let mut batches = Batches {
        full: Vec::new(),
        bytes: 2 * to_json(&first).len() + to_json(&first.name).len(),
        instances: 0,
        last: first,
    };
    for (item, count) in items {
        let made = if vocabulary.is_unique(&item) {
            count.0
        } else {
            0
        };
        batches.with_room(&item, 0, made).items.insert(item, count);
    }
    for (id, instance) in instances {
        let batch = batches.with_room(&id, to_json(&instance).len(), 1);
        batch.instances.insert(id, instance);
    }
    batches.full.push(batches.last);
    batches.full.into_iter().map(Cow::Owned).collect()
}

impl Batches {
    fn with_room(&mut self, id: &Id, value_bytes: usize, instances: u32) -> &mut Import {
        // The gateway may name the part again in `passed_over`, and an export of that event must still fit.
        let bytes = 2 * to_json(id).len() + value_bytes + PART_BYTES;
        if self.bytes + bytes > DATA_BYTES || self.instances + instances > INSTANCES {
            self.full.push(std::mem::take(&mut self.last));
            self.bytes = 0;
            self.instances = 0;
        }
        self.bytes += bytes;
        self.instances += instances;
        &mut self.last
    }
}
