//! The control log: which partitions there are, which one each world lives in, and the keys' hashes.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{
        Arc, PoisonError, RwLock, RwLockReadGuard,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use futures_util::StreamExt;
use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;
use tollgate_events::{Id, Map, Set, diagnose::quote, write_line};
use tollgate_host::health;
use tollgate_log::{
    Appended, Broker, Cursors, Halt, Log, LogError, MayHalt, Outage, Partition, Stream, parse_lines,
};
use tollgate_protocol::{
    answer::{RejectReason, Rejection},
    key::Key,
};

use crate::{
    key_history::{Author, KeyHistory, KeyHistoryFilter},
    keys::{Issued, Keyring},
};

const POLL: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Control {
    broker: Broker,
    log: Arc<Mutex<Log<Stream>>>,
    state: Arc<RwLock<State>>,
}

#[derive(Default)]
struct State {
    /// With how many worlds each has been given.
    partitions: BTreeMap<Partition, usize>,
    archived: BTreeSet<Partition>,
    /// Not from the log: see [`Control::avoid`].
    avoided: BTreeSet<Partition>,
    worlds: Map<Id, Partition>,
    keys: Keyring,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "type")]
enum ControlEvent {
    #[serde(rename = "partition.added")]
    PartitionAdded { partition: Partition },
    #[serde(rename = "partition.archived")]
    PartitionArchived { partition: Partition },
    #[serde(rename = "world.placed")]
    WorldPlaced { world: Id, partition: Partition },
    #[serde(rename = "key.issued")]
    KeyIssued(Issued),
    #[serde(rename = "key.revoked")]
    KeyRevoked {
        key: Id,
        #[serde(default)]
        author: Option<Author>,
    },
}

impl State {
    fn worlds_in(&self, partition: Partition) -> impl Iterator<Item = &Id> {
        self.worlds
            .iter()
            .filter(move |(_, home)| **home == partition)
            .map(|(world, _)| world)
    }
}

impl Control {
    /// Reads the control log, and adds any of `partitions` that it lacks. With none anywhere, it adds 0.
    pub async fn open(broker: &Broker, partitions: &[Partition]) -> Result<Self, LogError> {
        let control = Self::read(broker).await?;
        let first = (partitions.is_empty() && control.partitions().is_empty()).then_some(0);
        for partition in partitions.iter().copied().chain(first) {
            broker
                .retry_at_start(|| control.add_partition(partition))
                .await?;
        }
        Ok(control)
    }

    /// For a command that must not take a NATS with no logs for an empty history.
    pub async fn existing(broker: &Broker) -> Result<Self, LogError> {
        let control = Self::read(broker).await?;
        if control.log.lock().await.position() == 0 {
            return Err(
                tollgate_log::Unavailable("this NATS holds no Tollgate logs".into()).into(),
            );
        }
        Ok(control)
    }

    /// Takes the log as it is, even if it is empty.
    pub async fn read(broker: &Broker) -> Result<Self, LogError> {
        let log = Arc::new(Mutex::new(Log::new(broker.control_stream().await?)));
        let control = Self {
            broker: broker.clone(),
            log,
            state: Arc::default(),
        };
        broker.retry_at_start(|| control.catch_up()).await?;
        Ok(control)
    }

    pub fn partitions(&self) -> Vec<Partition> {
        self.state().partitions.keys().copied().collect()
    }

    /// `None` is only sure after [`Self::catch_up`]. A world that has a partition never moves.
    pub fn partition_of(&self, world: &Id) -> Option<Partition> {
        self.locate(world).ok()
    }

    /// As [`Self::partition_of`], with the reason where there is none.
    pub fn locate(&self, world: &Id) -> Result<Partition, Rejection> {
        let state = self.state();
        match state.worlds.get(world) {
            None => Err(Rejection::unknown_world(world)),
            Some(partition) if state.archived.contains(partition) => Err(Rejection::new(
                RejectReason::WorldClosed,
                format!("the world {} is closed and archived", quote(world)),
            )),
            Some(partition) => Ok(*partition),
        }
    }

    pub fn worlds_in(&self, partition: Partition) -> Vec<Id> {
        self.state().worlds_in(partition).cloned().collect()
    }

    pub fn is_archived(&self, partition: Partition) -> bool {
        self.state().archived.contains(&partition)
    }

    /// Returns once the partition is archived, if something else keeps up with the log meanwhile.
    pub async fn until_archived(&self, partition: Partition) {
        while !self.is_archived(partition) {
            tokio::time::sleep(POLL).await;
        }
    }

    /// The error names a world of the partition that is not among `closed`.
    pub fn check_all_closed(&self, partition: Partition, closed: &Set<Id>) -> Result<(), String> {
        match self
            .state()
            .worlds_in(partition)
            .find(|world| !closed.contains(*world))
        {
            Some(world) => Err(format!(
                "the world {} is in partition {partition} and is not closed; if its creation was rejected, create it \
                 and close it",
                quote(world)
            )),
            None => Ok(()),
        }
    }

    /// Takes the partition out of service for good, unless it has been given another world meanwhile.
    pub async fn archive(
        &self,
        partition: Partition,
        closed: &Set<Id>,
    ) -> Result<Result<(), String>, LogError> {
        if self.partitions() == [partition] {
            // New worlds need somewhere to go.
            let unused =
                (0..=Partition::MAX).find(|other| *other != partition && !self.is_archived(*other));
            self.add_partition(unused.unwrap_or(partition)).await?;
        }
        self.change(|state| {
            let is_due = state.partitions.contains_key(&partition)
                && state
                    .worlds_in(partition)
                    .all(|world| closed.contains(world));
            Vec::from_iter(is_due.then_some(ControlEvent::PartitionArchived { partition }))
        })
        .await?;
        Ok(self.check_all_closed(partition, closed))
    }

    /// As of the last [`Self::catch_up`], as are the other reads of keys.
    pub fn key_of(&self, token: &str) -> Option<Arc<Key>> {
        self.state().keys.with_token(token).cloned()
    }

    pub fn key_named(&self, name: &str) -> Option<Issued> {
        self.state().keys.named(name).cloned()
    }

    /// Whether `key` has been neither revoked nor issued anew since it was looked up.
    pub fn still_holds(&self, key: &Arc<Key>) -> bool {
        self.state()
            .keys
            .named(&key.name)
            .is_some_and(|current| Arc::ptr_eq(&current.key, key))
    }

    pub fn keys(&self) -> Vec<Issued> {
        self.state().keys.all().cloned().collect()
    }

    pub fn key_history(&self, filter: &KeyHistoryFilter) -> KeyHistory {
        filter.page_of(self.state().keys.history())
    }

    pub fn nats_keys(&self) -> Vec<Issued> {
        let state = self.state();
        let logins = state.keys.all().filter(|issued| issued.key.nats);
        logins.cloned().collect()
    }

    /// Those in service that have one of the key's worlds.
    pub fn partitions_for(&self, key: &Key) -> Vec<Partition> {
        let state = self.state();
        let has_a_world =
            |partition: &Partition| (state.worlds_in(*partition)).any(|world| key.has_world(world));
        state
            .partitions
            .keys()
            .copied()
            .filter(has_a_world)
            .collect()
    }

    /// Makes `token` the root key's, in place of the one before, unless it is some key's or has been revoked.
    pub async fn set_root_token(&self, token: &str) -> Result<(), LogError> {
        let root = Issued {
            author: Some(Author::now(None)),
            ..Issued::new(Key::root(), token)
        };
        let issued = || ControlEvent::KeyIssued(root.clone());
        let is_due = |state: &State| {
            let lacks_proof = |own: &Issued| own.hash == root.hash && own.proof_hash.is_none();
            !state.keys.knows(&root) || state.keys.named(Key::ROOT).is_some_and(lacks_proof)
        };
        let change = || self.change(|state| Vec::from_iter(is_due(state).then(issued)));
        self.broker.retry_at_start(change).await
    }

    /// False if another key has the name.
    pub async fn issue(&self, issued: &Issued) -> Result<bool, LogError> {
        let is_free = |state: &State| state.keys.named(&issued.key.name).is_none();
        self.change(|state| {
            Vec::from_iter(is_free(state).then(|| ControlEvent::KeyIssued(issued.clone())))
        })
        .await?;
        Ok(self.state().keys.knows(issued))
    }

    /// `by` is the name of the admin's key.
    pub async fn revoke(&self, name: &Id, by: &Id) -> Result<(), LogError> {
        let revoked = |_| ControlEvent::KeyRevoked {
            key: name.clone(),
            author: Some(Author::now(Some(by.clone()))),
        };
        self.change(|state| Vec::from_iter(state.keys.named(name).map(drop).map(revoked)))
            .await
    }

    /// From now on, this process places a world in one of `partitions` only if it has no other choice.
    pub fn avoid(&self, partitions: BTreeSet<Partition>) {
        let mut state = self.state.write().unwrap_or_else(PoisonError::into_inner);
        state.avoided = partitions;
    }

    /// Gives each world that has no partition the emptiest of `among`, or of all when none of those is in service.
    pub async fn place(&self, worlds: &[&Id], among: &[Partition]) -> Result<(), LogError> {
        self.change(|state| {
            let mut loads = state.partitions.clone();
            if loads.keys().any(|partition| among.contains(partition)) {
                loads.retain(|partition, _| among.contains(partition));
            }
            if (loads.keys()).any(|partition| !state.avoided.contains(partition)) {
                loads.retain(|partition, _| !state.avoided.contains(partition));
            }
            let unplaced = worlds
                .iter()
                .filter(|world| !state.worlds.contains_key(**world));
            let placed = unplaced.filter_map(|world| {
                let (&partition, load) = loads.iter_mut().min_by_key(|(_, load)| **load)?;
                *load += 1;
                Some(ControlEvent::WorldPlaced {
                    world: (*world).clone(),
                    partition,
                })
            });
            placed.collect()
        })
        .await
    }

    pub async fn catch_up(&self) -> Result<(), LogError> {
        self.change(|_| Vec::new()).await
    }

    /// Keeps up with other writers, and calls `found` once for each partition, now or when it is added.
    pub async fn follow(&self, mut found: impl FnMut(Partition)) -> Halt {
        let mut seen = Vec::new();
        self.watch(|| {
            for partition in self.partitions() {
                if !seen.contains(&partition) {
                    seen.push(partition);
                    found(partition);
                }
            }
        })
        .await
    }

    /// Keeps up with other writers, and calls `look` now and whenever anything may have changed.
    pub async fn watch(&self, mut look: impl FnMut()) -> Halt {
        let mut hints = self.broker.control_hints().await.ok();
        let mut outage = Outage::default();
        loop {
            look();
            let hint = async { hints.as_mut()?.next().await };
            tokio::select! {
                Some(_) = hint => {}
                () = tokio::time::sleep(POLL) => {}
            }
            if let Err(halt) = outage.retry_after_pause(self.catch_up().await).await {
                return halt;
            }
        }
    }

    async fn add_partition(&self, partition: Partition) -> Result<(), LogError> {
        let is_new = |state: &State| {
            !state.partitions.contains_key(&partition) && !state.archived.contains(&partition)
        };
        if is_new(&self.state()) {
            // The streams come first, so that whoever learns of the partition finds them.
            self.broker
                .create_partition(partition, &tollgate_host::LOGS)
                .await?;
            self.change(|state| {
                Vec::from_iter(is_new(state).then_some(ControlEvent::PartitionAdded { partition }))
            })
            .await?;
        }
        Ok(())
    }

    /// Appends what `decide` asks for, asking again from the log's tip until it asks for nothing.
    async fn change(&self, decide: impl Fn(&State) -> Vec<ControlEvent>) -> Result<(), LogError> {
        let mut log = self
            .broker
            .with_timeout(2 * tollgate_log::TIMEOUT, self.log.lock())
            .await?;
        loop {
            log.refresh().await?;
            while let Some(commit) = log.next().await? {
                self.fold(&commit.body)?;
            }
            let mut body = Vec::new();
            decide(&self.state())
                .iter()
                .for_each(|event| write_line(&mut body, event));
            if body.is_empty() {
                return Ok(());
            }
            if log.append(body.clone().into(), Cursors::new()).await? == Appended::Stored {
                return Ok(self.fold(&body)?);
            }
        }
    }

    fn fold(&self, body: &[u8]) -> Result<(), Halt> {
        let mut state = self.state.write().unwrap_or_else(PoisonError::into_inner);
        for event in parse_lines(body, serde_json::from_str) {
            match event? {
                ControlEvent::PartitionAdded { partition } => {
                    state.partitions.insert(partition, 0);
                }
                ControlEvent::PartitionArchived { partition } => {
                    state.partitions.remove(&partition);
                    state.archived.insert(partition);
                }
                ControlEvent::WorldPlaced { world, partition } => {
                    *state.partitions.entry(partition).or_default() += 1;
                    state.worlds.insert(world, partition);
                }
                ControlEvent::KeyIssued(issued) => state.keys.issue(issued),
                ControlEvent::KeyRevoked { key, author } => state.keys.revoke(&key, author),
            }
        }
        Ok(())
    }

    fn state(&self) -> RwLockReadGuard<'_, State> {
        self.state.read().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Runs `serve` for each of `wanted`, or for every partition there is or comes to be.
///
/// A partition that halts does so alone, and is returned as the error only when no other is left to serve. Any other
/// error ends them all.
pub async fn for_each_partition<F, E>(
    broker: &Broker,
    wanted: &[Partition],
    serve: impl Fn(Partition) -> F,
) -> Result<(), E>
where
    F: Future<Output = Result<(), E>> + Send + 'static,
    E: From<LogError> + MayHalt + Send + 'static,
{
    let control = Control::open(broker, wanted).await?;
    let (ended, mut endings) = tokio::sync::mpsc::unbounded_channel();
    let served = AtomicUsize::new(0);
    let following = control.follow(|partition| {
        if wanted.is_empty() || wanted.contains(&partition) {
            served.fetch_add(1, Relaxed);
            let serving = serve(partition);
            let ended = ended.clone();
            let control = control.clone();
            tokio::spawn(async move {
                let ending = tokio::select! {
                    ending = serving => Some(ending),
                    () = control.until_archived(partition) => None,
                };
                let _ = ended.send((partition, ending));
            });
        }
    });
    let ending = async {
        let mut last_halt = None;
        while let Some((partition, ending)) = endings.recv().await {
            match ending {
                Some(Err(error)) => match error.halt() {
                    Some(halt) => last_halt = Some((partition, halt.clone())),
                    None => return Err(error),
                },
                Some(Ok(())) => break,
                None => {}
            }
            let is_the_last = served.fetch_sub(1, Relaxed) == 1;
            match &last_halt {
                Some((_, halt)) if is_the_last => return Err(LogError::from(halt.clone()).into()),
                Some((halted, halt)) if *halted == partition => health::note_halt(partition, halt),
                _ => {}
            }
        }
        Ok(())
    };
    tokio::select! {
        halt = following => Err(LogError::from(halt).into()),
        ending = ending => ending,
        never = health::notice_stalls(broker) => match never {},
    }
}
