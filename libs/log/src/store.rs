use std::time::Duration;

use bytes::Bytes;

use crate::{Partition, Unavailable};

/// Where partitions' logs are: on a broker, or in a file.
pub trait Logs: Sync {
    type Store: Store;

    fn log(
        &self,
        partition: Partition,
        log: &str,
    ) -> impl Future<Output = Result<Self::Store, Unavailable>> + Send;
}

/// All that a log needs of a broker: numbered messages, and an append that only one writer can win.
pub trait Store: Send + Sync + 'static {
    fn name(&self) -> &str;

    fn max_message_bytes(&self) -> usize;

    /// How long a missing message may be put down to a replica that lags.
    fn patience(&self) -> Duration;

    /// `Ok` only if the message is now number `after_seq + 1`. After an error it may or may not be.
    fn append(
        &self,
        after_seq: u64,
        payload: Bytes,
    ) -> impl Future<Output = Result<(), Unavailable>> + Send;

    /// `None` may be a replica that lags.
    fn fetch(&self, seq: u64) -> impl Future<Output = Result<Option<Message>, Unavailable>> + Send;

    /// Never stale: it counts every append that has been acknowledged.
    fn last_seq(&self) -> impl Future<Output = Result<u64, Unavailable>> + Send;

    /// The number that a writer last said it had stored. It may be old, or false.
    fn hinted_seq(&self) -> Option<u64> {
        None
    }

    /// Returns when there may be more to read, and every so often anyway. Safe to cancel.
    fn changed(&mut self) -> impl Future<Output = ()> + Send;
}

#[derive(Debug, Clone)]
pub struct Message {
    pub payload: Bytes,
    /// Whether the broker's own metadata says that it is a commit, whatever has become of the payload.
    pub marked_as_commit: bool,
}
