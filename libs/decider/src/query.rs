use serde::{Deserialize, Serialize};
use tollgate_events::{Id, Map, diagnose::quote};

/// A state read. Each service has topics of its own.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Query<Topic> {
    pub world: Id,
    pub topic: Topic,
}

impl<Topic> Query<Topic> {
    /// The world that it asks about. The error says that there is none.
    pub fn world_in<'a, World>(&self, worlds: &'a Map<Id, World>) -> Result<&'a World, String> {
        worlds
            .get(&self.world)
            .ok_or_else(|| format!("there is no world {}", quote(&self.world)))
    }
}
