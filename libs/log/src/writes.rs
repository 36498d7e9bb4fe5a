//! Whether NATS stores what it is sent.
//!
//! A server with a full disk goes on answering reads, so only a write shows it.

use std::{
    collections::BTreeMap,
    convert::Infallible,
    sync::{Mutex, MutexGuard, PoisonError, atomic::Ordering::Relaxed},
    time::Duration,
};

use async_nats::{Request, jetstream::stream};
use bytes::Bytes;
use serde::de::IgnoredAny;
use tokio::time::{Instant, sleep};

use crate::{
    Broker, Message, Partition, Store, Stream, Unavailable, api::trouble, broker::Address, version,
};

const PROBE_STREAM: &str = "TOLLGATE_PROBE";
const PROBE_SUBJECT: &str = "tollgate.probe";
/// A smaller message may fit in the unused end of a file's last block, and so be stored on a full disk.
const PROBE_BYTES: usize = 4096;
const PROBE_INTERVAL: Duration = Duration::from_secs(5);
const RETRY_INTERVAL: Duration = Duration::from_millis(500);
const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// Why a log cannot be counted on to take a commit.
#[derive(Debug)]
pub enum WriteProblem {
    /// Nothing has been written since the connection was made.
    Untried,
    Failed(Unavailable),
}

#[derive(Default)]
pub(crate) struct Writes(Mutex<State>);

#[derive(Default)]
struct State {
    /// By stream. Each stays until its log has grown.
    failed: BTreeMap<String, FailedAppend>,
    stored_at: Option<Instant>,
    /// The size of a write that failed, for which the next probe must find room.
    doubted_bytes: Option<usize>,
    /// `None` in a process that does not probe.
    probe: Option<Probe>,
}

#[derive(Clone)]
struct FailedAppend {
    address: Address,
    after_seq: u64,
    cause: Unavailable,
}

#[derive(Default)]
struct Probe {
    /// Which of the client's connections it was made on, counted from 1.
    connection: u64,
    failure: Option<Unavailable>,
}

impl Writes {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn note_stored(&self, stream: &str) {
        let mut state = self.state();
        state.failed.remove(stream);
        state.stored_at = Some(Instant::now());
    }

    pub(crate) fn note_failed(&self, address: &Address, after_seq: u64, cause: &Unavailable) {
        let failed = FailedAppend {
            address: address.clone(),
            after_seq,
            cause: cause.clone(),
        };
        self.state().failed.insert(address.stream.clone(), failed);
    }

    /// An append that seemed to fail may have been stored, or another writer's may have.
    pub(crate) fn note_last_seq(&self, stream: &str, last_seq: u64) {
        let mut state = self.state();
        let has_grown = |failed: &FailedAppend| last_seq > failed.after_seq;
        if state.failed.get(stream).is_some_and(has_grown) {
            state.failed.remove(stream);
        }
    }

    pub(crate) fn doubt(&self, bytes: usize) {
        let mut state = self.state();
        state.doubted_bytes = state.doubted_bytes.max(Some(bytes));
    }
}

impl Broker {
    /// From this process's own appends to the log, and from [`Self::probe_writes`] if that runs.
    pub fn write_problem(&self, partition: Partition, log: &str) -> Option<WriteProblem> {
        let state = self.writes.state();
        if let Some(failed) = state.failed.get(&Address::of(partition, log).stream) {
            return Some(WriteProblem::Failed(failed.cause.clone()));
        }
        let probe = state.probe.as_ref()?;
        match &probe.failure {
            Some(cause) => Some(WriteProblem::Failed(cause.clone())),
            None => (probe.connection != self.connection()).then_some(WriteProblem::Untried),
        }
    }

    /// Writes whenever nothing else does, so that [`Self::write_problem`] is right with no traffic too.
    pub fn probe_writes(&self) -> impl Future<Output = Infallible> {
        self.writes.state().probe = Some(Probe::default());
        async move {
            loop {
                let is_well = self.probe_if_due().await && self.retry_failed_logs().await;
                sleep(if is_well {
                    POLL_INTERVAL
                } else {
                    RETRY_INTERVAL
                })
                .await;
            }
        }
    }

    /// False if the probe failed.
    async fn probe_if_due(&self) -> bool {
        let connection = self.connection();
        let (bytes, was_well) = {
            let state = self.writes.state();
            let was_well = (state.probe.as_ref())
                .is_some_and(|probe| probe.connection == connection && probe.failure.is_none());
            let is_recent = (state.stored_at).is_some_and(|at| at.elapsed() < PROBE_INTERVAL);
            if was_well && is_recent && state.doubted_bytes.is_none() {
                return true;
            }
            (state.doubted_bytes.unwrap_or_default(), was_well)
        };
        let bytes = bytes.clamp(PROBE_BYTES, self.max_message_bytes());
        let mut probed = self.probe(bytes).await;
        if probed.is_err() && was_well {
            // A server that reloads its configuration drops the answers that it owes.
            probed = self.probe(bytes).await;
        }
        let is_well = probed.is_ok();
        let mut state = self.writes.state();
        if is_well {
            state.stored_at = Some(Instant::now());
            state.doubted_bytes = None;
        }
        state.probe = Some(Probe {
            connection,
            failure: probed.err(),
        });
        is_well
    }

    async fn probe(&self, bytes: usize) -> Result<(), Unavailable> {
        version::check(&self.client)?;
        let config = stream::Config {
            name: PROBE_STREAM.into(),
            subjects: vec![PROBE_SUBJECT.into()],
            max_messages_per_subject: 1,
            ..Default::default()
        };
        self.create_stream(config).await?;
        let request = Request::new().payload(vec![b' '; bytes].into());
        match self
            .call::<IgnoredAny>(PROBE_SUBJECT.into(), request)
            .await?
        {
            Ok(_) => Ok(()),
            Err(refusal) => Err(refused(PROBE_STREAM, &refusal.description)),
        }
    }

    /// A stream can refuse by itself, at a limit or after a write error, so only a write to it shows that it has
    /// recovered. That write is an empty message, which readers pass over. False if a log still refuses.
    async fn retry_failed_logs(&self) -> bool {
        let failed = Vec::from_iter(self.writes.state().failed.values().cloned());
        for FailedAppend {
            address, after_seq, ..
        } in failed
        {
            let Ok(log) = Stream::open(self.clone(), address).await else {
                continue;
            };
            if log.last_seq().await == Ok(after_seq) {
                let empty = Message {
                    payload: Bytes::new(),
                    marked_as_commit: false,
                };
                // It records its own outcome.
                let _ = log.put(after_seq, empty).await;
            }
        }
        self.writes.state().failed.is_empty()
    }

    fn connection(&self) -> u64 {
        self.client.statistics().connects.load(Relaxed)
    }

    /// For a write that timed out on a connection that is still up.
    pub(crate) fn explain_silence(&self, Unavailable(silence): Unavailable) -> Unavailable {
        if !version::stops_streams(&self.client) {
            return Unavailable(silence);
        }
        Unavailable(format!(
            "NATS did not acknowledge a write: {silence}. If its disk is or was full, make room and \
             restart nats-server, which stops a stream after a write error (`tollgate up` restarts \
             its own once there is room)"
        ))
    }
}

/// The server's own words for its storage limit do not name the setting.
pub(crate) fn refused(stream: &str, description: &str) -> Unavailable {
    let advice = if description.contains("insufficient") && description.contains("resources") {
        "; raise `max_file_store` in nats-server's configuration, and restart it"
    } else {
        ""
    };
    trouble(stream, format_args!("{description}{advice}"))
}
