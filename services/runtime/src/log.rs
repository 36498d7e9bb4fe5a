//! A log of commits: read in order with its hash chain checked, and appended to behind the sequence fence.

use std::{collections::VecDeque, time::Duration};

use bytes::Bytes;
use futures_util::future::try_join_all;
use tokio::time::{Instant, sleep};

pub use crate::frame::Cursors;
use crate::{
    Cursor, Halt, LogError, Message, Store,
    error::Outage,
    frame::{Frame, Header},
};

/// What a writer aims at. Well under a message, so that the last event added seldom spills into a second part.
pub const COMMIT_BYTES: usize = 512 * 1024;
/// Messages asked for at once. At a mebibyte each, this bounds a reader's memory.
const READ_AHEAD: u64 = 16;
/// How long a missing message may be put down to a replica that lags.
const GAP_PATIENCE: Duration = Duration::from_secs(3);
/// How long another writer may take over its next part before its attempt is superseded.
const RIVAL_PATIENCE: Duration = Duration::from_secs(1);
const PAUSE: Duration = Duration::from_millis(20);

pub struct Log<S> {
    store: S,
    /// The last message read or written, which may be a stray or a part, with the last commit's position.
    head: Cursor,
    /// The broker's last sequence number when it was last asked.
    known_seq: u64,
    fetched: VecDeque<Message>,
    /// The bodies of an unfinished commit's parts.
    parts: Vec<Bytes>,
    /// When another writer last added to `parts`.
    rival_seen_at: Option<Instant>,
}

#[derive(Debug, Clone)]
pub struct Commit {
    pub cursor: Cursor,
    /// The log's position before this commit.
    pub start: u64,
    pub cursors: Cursors,
    /// Events, one a line.
    pub body: Bytes,
}

#[derive(Debug, PartialEq, Eq)]
#[must_use]
pub enum Appended {
    Stored,
    /// Something else has the slot. Read on, and decide again from there.
    Lost,
}

impl<S: Store> Log<S> {
    /// Ready to read from the beginning.
    pub fn new(store: S) -> Self {
        let (head, fetched, parts) = Default::default();
        Self { store, head, known_seq: 0, fetched, parts, rival_seen_at: None }
    }

    /// Goes to `cursor`, having checked that the log still holds what the cursor saw there.
    pub async fn seek(&mut self, cursor: Cursor) -> Result<(), LogError> {
        if cursor.seq > 0 {
            let found = Frame::open(&self.fetch_stored(cursor.seq).await?).ok().flatten();
            if found.is_none_or(|frame| frame.hash != cursor.hash) {
                return Err(self.rewritten(cursor.seq).into());
            }
        }
        self.jump(cursor);
        Ok(())
    }

    /// Goes to `cursor` with no check. The next commit that is read must still follow its hash.
    pub fn jump(&mut self, cursor: Cursor) {
        (self.head, self.known_seq, self.rival_seen_at) = (cursor, cursor.seq, None);
        self.fetched.clear();
        self.parts.clear();
    }

    /// How many events have been read or written.
    pub fn position(&self) -> u64 {
        self.head.position
    }

    /// Asks the broker where the log ends, and says whether there is more to read.
    pub async fn refresh(&mut self) -> Result<bool, LogError> {
        let deadline = Instant::now() + GAP_PATIENCE;
        loop {
            let last_seq = self.store.last_seq().await?;
            if last_seq >= self.known_seq {
                self.known_seq = last_seq;
                return Ok(last_seq > self.head.seq);
            }
            if Instant::now() >= deadline {
                return Err(self
                    .halt(self.known_seq, &format!("is gone: the log now ends at {last_seq}"))
                    .into());
            }
            sleep(PAUSE).await;
        }
    }

    /// The next commit up to the end that [`Self::refresh`] last saw.
    pub async fn next(&mut self) -> Result<Option<Commit>, LogError> {
        while self.head.seq < self.known_seq {
            if self.fetched.is_empty() {
                let wanted = self.head.seq + 1..=self.known_seq.min(self.head.seq + READ_AHEAD);
                self.fetched = try_join_all(wanted.map(|seq| self.fetch_stored(seq))).await?.into();
            }
            let Some(message) = self.fetched.pop_front() else { break };
            let seq = self.head.seq + 1;
            let Some(frame) = Frame::open(&message).map_err(|fault| self.halt(seq, &fault))? else {
                tracing::warn!("message {seq} of {} is no commit, and is passed over", self.store.name());
                self.head.seq = seq;
                continue;
            };
            self.rival_seen_at = (!frame.header.last).then(Instant::now);
            if let Some(commit) = self.link(frame)? {
                return Ok(Some(commit));
            }
        }
        Ok(None)
    }

    /// The commits from here to `target`, which another log names. It waits out a broker that is away.
    pub async fn read_through(&mut self, target: Cursor) -> Result<Vec<Commit>, Halt> {
        // The other log vouches that this much was stored, so there is no need to ask.
        self.known_seq = self.known_seq.max(target.seq);
        let (mut commits, mut outage) = (Vec::new(), Outage::default());
        while self.head.seq < target.seq {
            let next = self.next().await;
            commits.extend(outage.ride_out(next).await?.flatten());
        }
        if self.head.position != target.position || commits.last().is_some_and(|last| last.cursor != target) {
            return Err(self.rewritten(target.seq));
        }
        Ok(commits)
    }

    /// Returns when there may be more to read. Safe to cancel.
    pub async fn stirred(&mut self) {
        self.store.stirred().await;
    }

    /// Appends `body`, which is whole lines, if nothing has been stored since what was last read.
    ///
    /// After an error the commit may yet be stored. It is then read back like any other writer's.
    pub async fn append(&mut self, mut body: Bytes, cursors: Cursors) -> Result<Appended, LogError> {
        if self.rival_seen_at.is_some_and(|seen_at| seen_at.elapsed() < RIVAL_PATIENCE) {
            // Starting over now would undo the rival's parts, and it would then undo ours.
            sleep(PAUSE).await;
            return Ok(Appended::Lost);
        }
        if self.head.seq < self.known_seq {
            return Ok(Appended::Lost);
        }
        let position = self.head.position + memchr::memchr_iter(b'\n', &body).count() as u64;
        for part in 0.. {
            let lines = body.split_to(part_length(&body, self.store.max_message_bytes()));
            let header = Header {
                prev: self.head.hash,
                part,
                last: body.is_empty(),
                position,
                cursors: cursors.clone(),
            };
            let (frame, payload) = Frame::seal(header, lines);
            if self.claim_next_slot(payload).await? == Appended::Lost {
                return Ok(Appended::Lost);
            }
            if self.link(frame)?.is_some() {
                break;
            }
        }
        Ok(Appended::Stored)
    }

    async fn claim_next_slot(&mut self, payload: Bytes) -> Result<Appended, LogError> {
        let Err(failure) = self.store.append(self.head.seq, payload.clone()).await else {
            self.known_seq = self.head.seq + 1;
            return Ok(Appended::Stored);
        };
        // Brokers differ in how they refuse, and an acknowledgement can be lost. What is stored settles it.
        if !self.refresh().await? {
            return Err(failure.into());
        }
        let stored = self.fetch_stored(self.head.seq + 1).await?;
        if stored.payload == payload {
            return Ok(Appended::Stored);
        }
        self.fetched.push_back(stored);
        Ok(Appended::Lost)
    }

    /// Adds the next frame to the chain, and gives the commit that it completes, if it does.
    fn link(&mut self, Frame { hash, header, body }: Frame) -> Result<Option<Commit>, Halt> {
        let seq = self.head.seq + 1;
        if header.prev != self.head.hash {
            return Err(
                self.halt(seq, "does not follow the commit before it: one is missing, or was replaced")
            );
        }
        if header.part == 0 {
            self.parts.clear();
        }
        if header.part as usize != self.parts.len() {
            return Err(self.halt(seq, "is a part out of order"));
        }
        self.parts.push(body);
        (self.head.seq, self.head.hash) = (seq, hash);
        if !header.last {
            return Ok(None);
        }
        let body = match std::mem::take(&mut self.parts).as_slice() {
            [whole] => whole.clone(),
            parts => parts.concat().into(),
        };
        let start = self.head.position;
        if header.position != start + memchr::memchr_iter(b'\n', &body).count() as u64 {
            return Err(self.halt(seq, "does not hold as many events as it says"));
        }
        self.head.position = header.position;
        Ok(Some(Commit { cursor: self.head, start, cursors: header.cursors, body }))
    }

    /// A message that is known to have been stored.
    async fn fetch_stored(&self, seq: u64) -> Result<Message, LogError> {
        let deadline = Instant::now() + GAP_PATIENCE;
        loop {
            match self.store.fetch(seq).await? {
                Some(message) => return Ok(message),
                None if Instant::now() >= deadline => return Err(self.halt(seq, "is missing").into()),
                None => sleep(PAUSE).await,
            }
        }
    }

    fn rewritten(&self, seq: u64) -> Halt {
        self.halt(
            seq,
            "is not the commit that was read there before: the log lost its tail, or is another log",
        )
    }

    fn halt(&self, seq: u64, fault: &str) -> Halt {
        Halt(format!("message {seq} of {} {fault}", self.store.name()))
    }
}

/// As many whole lines as fit, so that each part is readable by itself. Only a longer line is cut.
fn part_length(body: &[u8], most_bytes: usize) -> usize {
    if body.len() <= most_bytes {
        return body.len();
    }
    memchr::memrchr(b'\n', &body[..most_bytes]).map_or(most_bytes, |newline| newline + 1)
}

/// Reads each line of a commit's body. A line that this build cannot read is never skipped.
pub fn parse_lines<'a, T, E: std::fmt::Display>(
    body: &'a [u8],
    parse: impl Fn(&'a str) -> Result<T, E>,
) -> impl Iterator<Item = Result<T, Halt>> {
    let mut start = 0;
    memchr::memchr_iter(b'\n', body).map(move |end| {
        let line = &body[std::mem::replace(&mut start, end + 1)..end];
        let parsed = str::from_utf8(line).map_err(|error| error.to_string());
        let parsed = parsed.and_then(|line| parse(line).map_err(|error| error.to_string()));
        parsed.map_err(|fault| {
            Halt(format!("a stored event cannot be read, and may be from a newer build: {fault}"))
        })
    })
}
