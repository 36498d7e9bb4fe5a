//! What a player has been doing lately: all that the gate, the dampers and the chain look at.

use serde::{Deserialize, Serialize};
use tollgate_collections::prefetch::fetch;
use tollgate_events::{Count, Id, Map, Set, Timestamp, input::Action};
use tollgate_gate::{Chunk, IdleTimer};

use super::window::Window;
use crate::rules::{Chain, Settings};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Activity {
    pub idle: IdleTimer,
    repeats: Window<(Id, Count)>,
    chunks: Window<Chunk>,
    chain: Vec<Id>,
    last_paid_at: Timestamp,
    /// By action.
    explored: Map<Id, Set<Chunk>>,
}

impl Activity {
    pub(super) fn prefetch(&self) {
        self.repeats.prefetch();
        self.chunks.prefetch();
        fetch(self.chain.as_slice());
    }

    pub(crate) fn repeats(&self, action: &Action, settings: &Settings, now: Timestamp) -> u32 {
        self.repeats
            .count(&repeat_key(action), settings.diminishing.window_s, now)
    }

    pub(crate) fn in_chunk(&self, chunk: Chunk, settings: &Settings, now: Timestamp) -> u32 {
        self.chunks.count(&chunk, settings.hoarding.window_s, now)
    }

    /// The steps of variety that `action` would make: how many of the chain's ids would stand before it.
    pub(crate) fn variety(&self, action: &Id, chain: &Chain, now: Timestamp) -> u32 {
        let joins =
            self.last_paid_at.is_within(chain.window_s, now) && !self.chain.contains(action);
        if joins {
            (self.chain.len() as u32).min(chain.length.0 - 1)
        } else {
            0
        }
    }

    pub(crate) fn has_explored(&self, action: &Id, chunk: Chunk) -> bool {
        self.explored
            .get(action)
            .is_some_and(|chunks| chunks.contains(&chunk))
    }

    pub(crate) fn note_paid(
        &mut self,
        action: &Action,
        chunk: Chunk,
        variety: u32,
        settings: &Settings,
        now: Timestamp,
    ) {
        self.repeats
            .record(repeat_key(action), settings.diminishing.window_s, now);
        self.chunks.record(chunk, settings.hoarding.window_s, now);
        self.chain
            .drain(..self.chain.len().saturating_sub(variety as usize));
        self.chain.push(action.action.clone());
        self.last_paid_at = now;
    }

    pub(crate) fn note_explored(&mut self, action: &Id, chunk: Chunk) {
        self.explored
            .entry(action.clone())
            .or_default()
            .insert(chunk);
    }
}

fn repeat_key(action: &Action) -> (Id, Count) {
    (action.action.clone(), action.wave.unwrap_or_default())
}
