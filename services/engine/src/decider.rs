use tollgate_events::{derived::Derived, input::Record};
use tollgate_payout::{Economy, Impossible};

/// The skeleton that the service loop runs: the state of one service for one partition.
pub trait Decider: Default + Send + 'static {
    /// Of the service, and of the log that it writes.
    const NAME: &'static str;

    /// What `input` causes. The same state and input always give the same events.
    fn decide(&self, input: &Record) -> Result<Vec<Derived>, Impossible>;

    /// Folds `input` and the events recorded for it, which may have been decided by another build.
    fn evolve(&mut self, input: &Record, recorded: &[Derived]) -> Result<(), Impossible>;

    /// Answers a state read. The error says what does not exist.
    fn answer(&self, query: &str) -> Result<serde_json::Value, String>;
}

impl Decider for Economy {
    const NAME: &'static str = "payout";

    fn decide(&self, input: &Record) -> Result<Vec<Derived>, Impossible> {
        Economy::decide(self, input)
    }

    fn evolve(&mut self, input: &Record, recorded: &[Derived]) -> Result<(), Impossible> {
        Economy::evolve(self, input, recorded)
    }

    fn answer(&self, query: &str) -> Result<serde_json::Value, String> {
        Economy::answer(
            self,
            &serde_json::from_str(query).map_err(|error| format!("no such query: {error}"))?,
        )
    }
}
