//! What every kind of batch does.

use tollgate_control::names::Names;
use tollgate_decider::Decider;
use tollgate_host::replay::InputSpan;
use tollgate_log::{Commit, Halt, Partition};

use crate::{database::Transaction, error::Error};

/// The most bytes of commits in one batch. The larger a batch, the more of a player's actions share one update.
const MAX_READ_BYTES: usize = 160 * 1024 * 1024;
/// The most memory for one batch. The projector holds two: one gathers while the other is written.
const MAX_HELD_BYTES: usize = 64 * 1024 * 1024;
/// Roughly what an entry in one of a batch's maps takes, with the row that is made of it.
pub(super) const ENTRY_BYTES: usize = 512;

/// The rows for some commits of one service's log.
pub(crate) trait Batch: Default + Send + Sync + 'static {
    type Follows: Decider;
    /// The name that its progress is reported under.
    const PROJECTOR: &'static str;
    /// Whether an input that caused nothing can still change a row.
    const READS_QUIET_INPUTS: bool;

    fn add(&mut self, span: &InputSpan, output: &Commit) -> Result<(), Halt>;

    /// Roughly the memory that it takes until it is written.
    fn held_bytes(&self) -> usize;

    /// `read_bytes` is the size of the commits that went into it.
    fn is_full(&self, read_bytes: usize) -> bool {
        read_bytes >= MAX_READ_BYTES || self.held_bytes() >= MAX_HELD_BYTES
    }

    /// For what has been added since the last call. It must follow the last `add`.
    fn look_up_names(&mut self, _: &Names) -> impl Future<Output = Result<(), Error>> + Send {
        async { Ok(()) }
    }

    fn write(
        self,
        transaction: &Transaction<'_>,
        partition: Partition,
    ) -> impl Future<Output = Result<(), Error>> + Send;
}
