use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};

use bytes::Bytes;
use tollgate_runtime::{
    LogError, Message, Store, Unavailable,
    log::{Commit, Log},
};

/// One stream. Its clones are other connections to it.
#[derive(Clone, Default)]
pub(crate) struct Memory(Arc<Mutex<Contents>>);

#[derive(Default)]
pub(crate) struct Contents {
    pub messages: Vec<Message>,
    /// What happens to each of the next appends.
    pub fates: VecDeque<Fate>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Fate {
    Stored,
    StoredUnacknowledged,
    Dropped,
    /// Its writer hangs there, as good as dead.
    DiesBefore,
    DiesAfter,
}

impl Memory {
    pub(crate) fn contents(&self) -> MutexGuard<'_, Contents> {
        self.0.lock().unwrap()
    }

    pub(crate) fn log(&self) -> Log<Self> {
        Log::new(self.clone())
    }

    pub(crate) async fn commits(&self) -> Result<Vec<Commit>, LogError> {
        let (mut log, mut commits) = (self.log(), Vec::new());
        log.refresh().await?;
        while let Some(commit) = log.next().await? {
            commits.push(commit);
        }
        Ok(commits)
    }

    pub(crate) async fn text(&self) -> String {
        self.commits().await.unwrap().iter().map(|commit| str::from_utf8(&commit.body).unwrap()).collect()
    }
}

impl Store for Memory {
    fn name(&self) -> &str {
        "MEMORY"
    }

    fn max_message_bytes(&self) -> usize {
        2000
    }

    async fn append(&self, after_seq: u64, payload: Bytes) -> Result<(), Unavailable> {
        tokio::task::yield_now().await;
        let fate = self.contents().fates.pop_front().unwrap_or(Fate::Stored);
        let is_stored = !matches!(fate, Fate::Dropped | Fate::DiesBefore)
            && self.contents().messages.len() as u64 == after_seq;
        if is_stored {
            self.contents().messages.push(Message { payload, marked_as_commit: true });
        }
        match fate {
            Fate::DiesBefore | Fate::DiesAfter => std::future::pending().await,
            Fate::Stored if is_stored => Ok(()),
            _ => Err(Unavailable("no acknowledgement".into())),
        }
    }

    async fn fetch(&self, seq: u64) -> Result<Option<Message>, Unavailable> {
        Ok(self.contents().messages.get(seq as usize - 1).cloned())
    }

    async fn last_seq(&self) -> Result<u64, Unavailable> {
        Ok(self.contents().messages.len() as u64)
    }

    async fn stirred(&mut self) {
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}
