//! Snapshots of a service's state, so that a start need not read the logs from their beginning.
//!
//! They are caches. One that is damaged, made by other code, or of other logs is discarded, and the one before
//! it is tried. There are two slots, so that a crash in the middle of writing one leaves the other.

pub use crate::cache::Bucket;

use std::{sync::OnceLock, time::Duration};

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tokio::{task::JoinSet, time::Instant};
use tollgate_events::to_json;
use tollgate_log::{
    Broker, Cursors, Hash, INPUT_LOG, Log, LogError, Partition, Store, Unavailable,
};

use crate::{
    cache::{CacheStore, SNAPSHOTS},
    metrics::Labels,
};

const SLOTS: [&str; 2] = ["a", "b"];
const PIECES_AT_ONCE: usize = 8;
/// How long the logs must stand still for the service to count as idle.
const IDLE_AFTER: Duration = Duration::from_secs(2);

static BUILD: OnceLock<&str> = OnceLock::new();

/// Names the code of this program. It uses only the snapshots that were made under the same name.
pub fn set_build(build: &'static str) {
    BUILD.get_or_init(|| build);
}

pub async fn open(
    broker: &Broker,
    partition: Partition,
    service: &'static str,
) -> Result<Snapshots<Bucket>, Unavailable> {
    Ok(Snapshots::new(
        SNAPSHOTS.open(broker, partition, service).await?,
        Pace::default(),
        Labels { service, partition },
        BUILD
            .get()
            .expect("the program names its build when it starts"),
    ))
}

/// The logs that some state is a fold of.
pub trait Seek: Send {
    /// A log that `cursors` does not name goes back to its start.
    fn seek(&mut self, cursors: &Cursors) -> impl Future<Output = Result<(), LogError>> + Send;
}

/// How many events may pass between snapshots. Large state takes more, so that writing it stays a small cost.
#[derive(Clone, Copy)]
pub struct Pace {
    pub busy_events: u64,
    pub idle_events: u64,
    pub bytes_an_event: u64,
}

impl Default for Pace {
    fn default() -> Self {
        Self {
            busy_events: 300_000,
            idle_events: 1000,
            bytes_an_event: 150,
        }
    }
}

pub struct Snapshots<H> {
    store: H,
    pace: Pace,
    owner: Labels,
    /// Names the code that folds the state. A fix to a fold, or a new field, must not meet state from before it.
    build: &'static str,
    /// How far the latest snapshot reaches, and its size.
    reach: u64,
    bytes: u64,
    /// How far the state reached when it was last offered, and since when.
    offered: (u64, Instant),
    discarded: Vec<Hash>,
    writing: JoinSet<()>,
}

/// Written before the state, which follows in pieces.
#[derive(Serialize, Deserialize)]
struct Label {
    build: String,
    cursors: Cursors,
    pieces: usize,
    /// Of the cursors and the state.
    hash: Hash,
}

struct Slot {
    name: &'static str,
    revision: u64,
    /// `None` for one that is empty, and an error for one that cannot be read.
    label: Option<Result<Label, String>>,
}

impl<H: CacheStore> Snapshots<H> {
    pub fn new(store: H, pace: Pace, owner: Labels, build: &'static str) -> Self {
        Self {
            store,
            pace,
            owner,
            build,
            reach: 0,
            bytes: 0,
            offered: (0, Instant::now()),
            discarded: Default::default(),
            writing: Default::default(),
        }
    }

    pub fn owner(&self) -> Labels {
        self.owner
    }

    /// The newest sound state with its cursors, or else a new one. `logs` are left at those cursors.
    pub async fn load<T: DeserializeOwned + Default + Send>(
        &mut self,
        logs: &mut impl Seek,
    ) -> Result<(T, Cursors), LogError> {
        let mut slots = read_slots(&self.store, self.build).await?;
        slots.sort_by_key(|slot| std::cmp::Reverse(slot.reach(&[])));
        for Slot { name, label, .. } in slots {
            let fault = match label {
                None => continue,
                Some(Err(fault)) => fault,
                Some(Ok(label)) => match self.open(name, &label, logs).await? {
                    Ok(state) => {
                        self.reach = reach(&label.cursors);
                        tracing::info!(
                            "{} starts from a snapshot at position {}",
                            self.owner,
                            self.reach
                        );
                        return Ok((state, label.cursors));
                    }
                    Err(fault) => {
                        self.discarded.push(label.hash);
                        fault
                    }
                },
            };
            tracing::warn!("a snapshot of {} is discarded: {fault}", self.owner);
            self.owner.count_discarded_snapshot();
        }
        self.reach = 0;
        self.bytes = 0;
        logs.seek(&Cursors::new()).await?;
        Ok((T::default(), Cursors::new()))
    }

    /// Takes a snapshot if one is due. `state` must be the fold of exactly what is stored up to `cursors`.
    pub fn offer(&mut self, cursors: &Cursors, state: &impl Serialize) {
        if self.offered.0 != reach(cursors) {
            self.offered = (reach(cursors), Instant::now());
        }
        let by_size = self.bytes / self.pace.bytes_an_event;
        let due = match self.offered.1.elapsed() >= IDLE_AFTER {
            true => self.pace.idle_events.max(by_size / 10),
            false => self.pace.busy_events.max(by_size),
        };
        while self.writing.try_join_next().is_some() {}
        if reach(cursors) < self.reach + due || !self.writing.is_empty() {
            return;
        }
        // Whatever becomes of this one, so that a full disk is not tried again with every commit.
        self.reach = reach(cursors);
        let packed = match postcard::to_extend(
            state,
            Vec::with_capacity((self.bytes + self.bytes / 8) as usize),
        ) {
            Ok(packed) => Bytes::from(packed),
            Err(error) => {
                return tracing::warn!("cannot pack a snapshot of {}: {error}", self.owner);
            }
        };
        self.bytes = packed.len() as u64;
        let store = self.store.clone();
        let cursors = cursors.clone();
        let discarded = self.discarded.clone();
        let owner = self.owner;
        let build = self.build;
        let recent = self.reach - due / 2;
        self.writing.spawn(async move {
            if let Err(cause) = write(&store, build, cursors, packed, &discarded, recent).await {
                tracing::warn!("cannot store a snapshot of {owner}: {cause}");
            }
        });
    }

    /// The inner error says why it is of no use.
    async fn open<T: DeserializeOwned>(
        &mut self,
        slot: &str,
        label: &Label,
        logs: &mut impl Seek,
    ) -> Result<Result<T, String>, Unavailable> {
        let get = |piece| {
            let store = self.store.clone();
            let key = format!("{slot}.{piece}");
            async move { store.get(&key).await }
        };
        let mut pieces = stream::iter(0..label.pieces)
            .map(get)
            .buffered(PIECES_AT_ONCE);
        let mut packed = Vec::new();
        // The label is not yet known to be sound, so it may ask for more than there is.
        let _ = packed.try_reserve_exact(label.pieces.saturating_mul(self.store.max_bytes()));
        while let Some(piece) = pieces.try_next().await? {
            match piece {
                Some((_, bytes)) => packed.extend_from_slice(&bytes),
                None => return Ok(Err("it is not whole".into())),
            }
        }
        drop(pieces);
        if hash_of(&label.cursors, &packed) != label.hash {
            return Ok(Err("its bytes do not match its hash".into()));
        }
        match logs.seek(&label.cursors).await {
            Ok(()) => {}
            Err(LogError::Halt(halt)) => return Ok(Err(halt.0)),
            Err(LogError::Unavailable(cause)) => return Err(cause),
        }
        self.bytes = packed.len() as u64;
        Ok(match postcard::take_from_bytes(&packed) {
            Ok((state, [])) => Ok(state),
            _ => Err("this build cannot read it".into()),
        })
    }
}

impl Slot {
    /// `None` for one that is of no use, and so the first to be replaced.
    fn reach(&self, discarded: &[Hash]) -> Option<u64> {
        let label = self.label.as_ref()?.as_ref().ok()?;
        (!discarded.contains(&label.hash)).then(|| reach(&label.cursors))
    }
}

async fn write(
    store: &impl CacheStore,
    build: &str,
    cursors: Cursors,
    packed: Bytes,
    discarded: &[Hash],
    recent: u64,
) -> Result<(), Unavailable> {
    let mut slots = read_slots(store, build).await?;
    slots.sort_by_key(|slot| slot.reach(discarded));
    let [older, newer] = slots;
    // A standby comes to the same point at the same moment, and one snapshot is enough.
    if newer.reach(discarded) > Some(recent) {
        return Ok(());
    }
    let pieces = packed.chunks(store.max_bytes());
    let hash = hash_of(&cursors, &packed);
    let label = Label {
        build: build.into(),
        cursors,
        pieces: pieces.len(),
        hash,
    };
    if store
        .put(older.name, to_json(&label).into(), Some(older.revision))
        .await?
    {
        for (piece, bytes) in pieces.enumerate() {
            store
                .put(
                    &format!("{}.{piece}", older.name),
                    packed.slice_ref(bytes),
                    None,
                )
                .await?;
        }
    }
    Ok(())
}

async fn read_slots(store: &impl CacheStore, build: &str) -> Result<[Slot; 2], Unavailable> {
    let mut slots = SLOTS.map(|name| Slot {
        name,
        revision: 0,
        label: None,
    });
    for slot in &mut slots {
        if let Some((revision, bytes)) = store.get(slot.name).await? {
            slot.revision = revision;
            slot.label = Some(read_label(&bytes, build));
        }
    }
    Ok(slots)
}

fn read_label(bytes: &[u8], build: &str) -> Result<Label, String> {
    let label: Label =
        serde_json::from_slice(bytes).map_err(|error| format!("its label is damaged: {error}"))?;
    if label.build != build {
        return Err(format!(
            "it was made by the build {:?}, and this is {build:?}",
            label.build
        ));
    }
    Ok(label)
}

/// The longest of the logs is what a start would mostly spend its time on.
fn reach(cursors: &Cursors) -> u64 {
    cursors
        .values()
        .map(|cursor| cursor.position)
        .max()
        .unwrap_or(0)
}

fn hash_of(cursors: &Cursors, packed: &[u8]) -> Hash {
    Hash::of(&[to_json(cursors).as_bytes(), packed])
}

/// For state that is a fold of the input log alone.
impl<S: Store> Seek for Log<S> {
    async fn seek(&mut self, cursors: &Cursors) -> Result<(), LogError> {
        self.seek(cursors.get(INPUT_LOG).copied().unwrap_or_default())
            .await
    }
}
