//! The logs in a backup or an archive, read in place.

use std::{
    fs::File,
    io::{BufReader, Seek},
    os::unix::fs::FileExt,
    sync::Arc,
    time::Duration,
};

use bytes::Bytes;
use tollgate_events::{Map, Set};
use tollgate_log::{Logs, Message, Partition, Store, Unavailable};

use super::{
    Error,
    file::{FileEntry, LogName, Reader},
};

pub struct BackupFile {
    file: Arc<File>,
    logs: Map<(Partition, String), Arc<Vec<Place>>>,
}

/// Where a message is in the file.
#[derive(Clone)]
struct Place {
    end: u64,
    bytes: u32,
    marked_as_commit: bool,
}

pub struct FileLog {
    name: String,
    file: Arc<File>,
    places: Arc<Vec<Place>>,
}

impl BackupFile {
    /// Reads it through once, and so finds any damage.
    pub fn open(mut file: File) -> Result<Self, Error> {
        file.rewind()?;
        let mut reader = Reader::new(BufReader::new(&file))?;
        let mut logs = Map::default();
        let mut is_of_a_partition = false;
        while let Some(entry) = reader.next()? {
            match entry {
                FileEntry::Log(LogName::Control) => is_of_a_partition = false,
                FileEntry::Log(LogName::Partition { partition, log }) => {
                    is_of_a_partition = logs
                        .insert((partition, log), Arc::<Vec<_>>::default())
                        .is_none();
                }
                FileEntry::Message(Message {
                    payload,
                    marked_as_commit,
                }) => {
                    if let Some((_, places)) = logs.last_mut().filter(|_| is_of_a_partition) {
                        let place = Place {
                            end: reader.bytes_read(),
                            bytes: payload.len() as u32,
                            marked_as_commit,
                        };
                        Arc::make_mut(places).push(place);
                    }
                }
                FileEntry::Name { .. } => {}
            }
        }
        Ok(Self {
            file: Arc::new(file),
            logs,
        })
    }

    pub fn partitions(&self) -> Vec<Partition> {
        Set::from_iter(self.logs.keys().map(|(partition, _)| *partition))
            .into_iter()
            .collect()
    }
}

impl Logs for BackupFile {
    type Store = FileLog;

    async fn log(&self, partition: Partition, log: &str) -> Result<FileLog, Unavailable> {
        let places = self
            .logs
            .get(&(partition, log.to_owned()))
            .cloned()
            .unwrap_or_default();
        Ok(FileLog {
            name: format!("the file's {log} log of partition {partition}"),
            file: self.file.clone(),
            places,
        })
    }
}

impl Store for FileLog {
    fn name(&self) -> &str {
        &self.name
    }

    fn max_message_bytes(&self) -> usize {
        usize::MAX
    }

    fn patience(&self) -> Duration {
        Duration::ZERO
    }

    async fn append(&self, _: u64, _: Bytes) -> Result<(), Unavailable> {
        Err(Unavailable(format!("{} can only be read", self.name)))
    }

    async fn fetch(&self, seq: u64) -> Result<Option<Message>, Unavailable> {
        let Some(place) = self.places.get((seq as usize).wrapping_sub(1)) else {
            return Ok(None);
        };
        let mut payload = vec![0; place.bytes as usize];
        (self
            .file
            .read_exact_at(&mut payload, place.end - u64::from(place.bytes)))
        .map_err(|error| Unavailable(format!("cannot read {}: {error}", self.name)))?;
        Ok(Some(Message {
            payload: payload.into(),
            marked_as_commit: place.marked_as_commit,
        }))
    }

    async fn last_seq(&self) -> Result<u64, Unavailable> {
        Ok(self.places.len() as u64)
    }

    async fn changed(&mut self) {
        std::future::pending().await
    }
}
