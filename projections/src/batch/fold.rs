//! What every kind of batch does.

use tokio_postgres::Transaction;
use tollgate_control::names::Names;
use tollgate_decider::Decider;
use tollgate_host::replay::InputSpan;
use tollgate_log::{Commit, Halt, Partition};

use crate::error::Error;

/// The most bytes of commits in one batch. The larger a batch, the more of a player's actions share one update.
pub(crate) const MAX_BATCH_BYTES: usize = 160 * 1024 * 1024;

/// The rows for some commits of one service's log.
pub(crate) trait Batch: Default + Send + Sync + 'static {
    type Follows: Decider;
    /// The name that its progress is reported under.
    const PROJECTOR: &'static str;
    /// Whether an input that caused nothing can still change a row.
    const READS_QUIET_INPUTS: bool;

    fn add(&mut self, span: &InputSpan, output: &Commit) -> Result<(), Halt>;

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
