use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};

use bytes::Bytes;
use tollgate_log::{Commit, Log, LogError, Message, Store, Unavailable};

use crate::chaos::{Chaos, Fate};

/// One stream. Its clones are other connections to it.
#[derive(Clone, Default)]
pub(crate) struct Memory {
    pub contents: Arc<Mutex<Contents>>,
    pub chaos: Chaos,
}

#[derive(Default)]
pub(crate) struct Contents {
    pub messages: Vec<Message>,
    /// What happens to each of the next appends.
    pub fates: VecDeque<Fate>,
    /// It follows the appends that are acknowledged, so it is often old.
    pub hint: Option<u64>,
}

impl Memory {
    pub(crate) fn contents(&self) -> MutexGuard<'_, Contents> {
        self.contents.lock().unwrap()
    }

    pub(crate) fn log(&self) -> Log<Self> {
        Log::new(self.clone())
    }

    pub(crate) async fn commits(&self) -> Result<Vec<Commit>, LogError> {
        let mut log = self.log();
        let mut commits = Vec::new();
        log.refresh().await?;
        while let Some(commit) = log.next().await? {
            commits.push(commit);
        }
        Ok(commits)
    }

    pub(crate) async fn text(&self) -> String {
        self.commits()
            .await
            .unwrap()
            .iter()
            .map(|commit| str::from_utf8(&commit.body).unwrap())
            .collect()
    }
}

impl Store for Memory {
    fn name(&self) -> &str {
        "MEMORY"
    }

    fn max_message_bytes(&self) -> usize {
        2000
    }

    fn patience(&self) -> Duration {
        Duration::from_secs(3)
    }

    async fn append(&self, after_seq: u64, payload: Bytes) -> Result<(), Unavailable> {
        let fate = self.contents().fates.pop_front();
        let stream = self.clone();
        let store = move || {
            let messages = &mut stream.contents().messages;
            let is_next = messages.len() as u64 == after_seq;
            messages.extend(is_next.then(|| Message {
                payload: payload.clone(),
                marked_as_commit: true,
            }));
            is_next
        };
        let is_stored = fate
            .unwrap_or_else(|| self.chaos.fate())
            .play(store)
            .await?;
        if !is_stored {
            return Err(Unavailable("wrong last sequence".into()));
        }
        self.contents().hint = Some(after_seq + 1);
        Ok(())
    }

    async fn fetch(&self, seq: u64) -> Result<Option<Message>, Unavailable> {
        self.chaos.read().await?;
        let lags = self.chaos.one_in(30);
        Ok(self
            .contents()
            .messages
            .get(seq as usize - 1)
            .filter(|_| !lags)
            .cloned())
    }

    async fn last_seq(&self) -> Result<u64, Unavailable> {
        self.chaos.read().await?;
        Ok(self.contents().messages.len() as u64)
    }

    fn hinted_seq(&self) -> Option<u64> {
        self.contents().hint
    }

    async fn changed(&mut self) {
        tokio::time::sleep(Duration::from_millis(140)).await;
    }
}
