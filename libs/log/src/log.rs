//! A log of commits: read in order with its hash chain checked, and appended to behind the sequence fence.

use std::{collections::VecDeque, time::Duration};

use bytes::Bytes;
use futures_util::future::try_join_all;
use tokio::time::{Instant, sleep};

use crate::{
    Chain, Commit, Cursor, Cursors, Frame, Halt, Header, LogError, Message, Outage, Store,
};

/// What a writer aims at. Well under a message, so that the last event added seldom spills into a second part.
pub const COMMIT_BYTES: usize = 512 * 1024;
/// Messages asked for at once. At a mebibyte each, this bounds a reader's memory.
const READ_AHEAD: u64 = 16;
/// How long another writer may take over its next part before its attempt is superseded.
const RIVAL_TIMEOUT: Duration = Duration::from_secs(1);
/// How long hints may stand in for asking the broker. Less than a reader's poll, so that every poll asks.
const HINT_TRUST: Duration = Duration::from_millis(400);
const PAUSE: Duration = Duration::from_millis(20);

pub struct Log<S> {
    store: S,
    chain: Chain,
    /// The broker's last sequence number when it was last asked.
    known_seq: u64,
    asked_at: Option<Instant>,
    fetched: VecDeque<Message>,
    /// Read and checked, and then put back by a reader who takes a piece at a time.
    unread: VecDeque<Commit>,
    /// After a jump into a commit, until that has been fetched.
    inside: Option<Cursor>,
    /// When another writer last added a part to an unfinished commit.
    rival_seen_at: Option<Instant>,
    was_acknowledged: bool,
    read_ahead: u64,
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
        Self {
            chain: Chain::new(store.name()),
            store,
            known_seq: 0,
            asked_at: None,
            fetched: VecDeque::new(),
            unread: VecDeque::new(),
            inside: None,
            rival_seen_at: None,
            was_acknowledged: false,
            read_ahead: READ_AHEAD,
        }
    }

    /// Asks for fewer messages at once, where there may be many readers.
    pub fn limit_read_ahead(&mut self, messages: u64) {
        self.read_ahead = messages.clamp(1, READ_AHEAD);
    }

    /// Goes to `cursor`, having checked that the log still holds what the cursor saw there.
    pub async fn seek(&mut self, cursor: Cursor) -> Result<(), LogError> {
        if cursor.seq > 0 {
            let found = Frame::open(&self.fetch_stored(cursor.seq).await?)
                .ok()
                .flatten();
            if found.is_none_or(|frame| frame.hash != cursor.hash) {
                return Err(self.rewritten(cursor.seq).into());
            }
        }
        self.jump(cursor);
        Ok(())
    }

    /// Goes to `cursor` with no check. The next commit that is read must still follow its hash.
    pub fn jump(&mut self, cursor: Cursor) {
        self.chain.jump(cursor);
        self.known_seq = cursor.seq;
        self.asked_at = None;
        self.rival_seen_at = None;
        self.fetched.clear();
        self.unread.clear();
        self.inside = Some(cursor).filter(|cursor| cursor.inside);
    }

    /// Makes the last commit that was read, or the rest of it, the next again.
    pub fn put_back(&mut self, commit: Commit) {
        assert_eq!(commit.cursor.position, self.position());
        self.unread.push_front(commit);
    }

    /// How many events have been read or written.
    pub fn position(&self) -> u64 {
        let next = self.unread.front();
        next.map_or(self.chain.head().position, |commit| commit.start)
    }

    /// Just after the last commit that was read or written.
    pub fn cursor(&self) -> Cursor {
        assert!(self.unread.is_empty(), "a piece has its own cursor");
        self.chain.last_commit()
    }

    /// Whether a message is known to be stored that has not been read.
    pub fn has_more(&self) -> bool {
        self.next_seq() <= self.known_seq
    }

    /// The first message that has not been given out whole.
    fn next_seq(&self) -> u64 {
        let begun = self.unread.front().map(|commit| commit.cursor);
        (self.inside.or(begun)).map_or(self.chain.head().seq + 1, |cursor| cursor.seq)
    }

    /// How many events the log holds, from its last commit alone.
    pub async fn stored_position(&self) -> Result<u64, LogError> {
        let last_seq = self.store.last_seq().await?;
        Ok(self.cursor_up_to(last_seq).await?.position)
    }

    /// Goes to the start of the commit that holds the event at `position`, ready to read on to the log's end.
    pub async fn seek_event(&mut self, position: u64) -> Result<(), LogError> {
        let last_seq = self.store.last_seq().await?;
        let mut before = Cursor::default();
        let mut unknown = 1..last_seq + 1;
        while !unknown.is_empty() {
            let seq = unknown.start.midpoint(unknown.end);
            let cursor = self.cursor_up_to(seq).await?;
            if cursor.position < position {
                before = cursor;
                unknown.start = seq + 1;
            } else {
                unknown.end = seq;
            }
        }
        self.jump(before);
        self.known_seq = last_seq;
        Ok(())
    }

    /// Just after the last commit that ends at or before message `seq`.
    async fn cursor_up_to(&self, seq: u64) -> Result<Cursor, LogError> {
        for seq in (1..=seq).rev() {
            let frame = Frame::open(&self.fetch_stored(seq).await?)
                .map_err(|fault| self.chain.halt(seq, &fault))?;
            if let Some(Frame { hash, header, .. }) = frame.filter(|frame| frame.header.last) {
                return Ok(Cursor {
                    seq,
                    hash,
                    position: header.position,
                    inside: false,
                });
            }
        }
        Ok(Cursor::default())
    }

    /// Asks the broker where the log ends, and says whether there is more to read.
    pub async fn refresh(&mut self) -> Result<bool, LogError> {
        let deadline = Instant::now() + self.store.patience();
        loop {
            let last_seq = self.store.last_seq().await?;
            if last_seq >= self.known_seq {
                self.known_seq = last_seq;
                self.asked_at = Some(Instant::now());
                return Ok(self.has_more());
            }
            if Instant::now() >= deadline {
                return Err(self
                    .chain
                    .halt(
                        self.known_seq,
                        &format!("is gone: the log now ends at {last_seq}"),
                    )
                    .into());
            }
            sleep(PAUSE).await;
        }
    }

    /// As [`Self::refresh`], for a reader who will look again: it saves the request where a hint will do.
    pub async fn poll_tip(&mut self) -> Result<bool, LogError> {
        if self.has_more() {
            return Ok(true);
        }
        let head = self.chain.head().seq;
        let has_just_asked = self
            .asked_at
            .is_some_and(|asked_at| asked_at.elapsed() < HINT_TRUST);
        match self.store.hinted_seq().filter(|_| has_just_asked) {
            Some(hinted) if hinted == head => return Ok(false),
            // Only the messages themselves prove a hint.
            Some(hinted) if (head..=head + self.read_ahead).contains(&hinted) => {
                let found =
                    try_join_all((head + 1..=hinted).map(|seq| self.store.fetch(seq))).await?;
                self.fetched = found.into_iter().map_while(|message| message).collect();
                self.known_seq = head + self.fetched.len() as u64;
                if self.has_more() {
                    return Ok(true);
                }
            }
            _ => {}
        }
        self.refresh().await
    }

    /// The next commit up to the end that [`Self::refresh`] last saw.
    pub async fn next(&mut self) -> Result<Option<Commit>, LogError> {
        if let Some(place) = self.inside {
            let rest = self.rest_after(place).await?;
            self.chain.jump(rest.cursor);
            self.inside = None;
            return Ok(Some(rest));
        }
        if let Some(commit) = self.unread.pop_front() {
            return Ok(Some(commit));
        }
        while self.has_more() {
            if self.fetched.is_empty() {
                let wanted = self.chain.head().seq + 1
                    ..=self.known_seq.min(self.chain.head().seq + self.read_ahead);
                self.fetched = try_join_all(wanted.map(|seq| self.fetch_stored(seq)))
                    .await?
                    .into();
            }
            let Some(message) = self.fetched.pop_front() else {
                break;
            };
            let commit = self.chain.take(&message)?;
            self.rival_seen_at = self.chain.is_inside_a_commit().then(Instant::now);
            if commit.is_some() {
                return Ok(commit);
            }
        }
        Ok(None)
    }

    /// What is left of the commit that `place` is inside.
    async fn rest_after(&self, place: Cursor) -> Result<Commit, LogError> {
        let mut chain = Chain::new(self.store.name());
        chain.jump(self.cursor_up_to(place.seq.saturating_sub(1)).await?);
        let mut found = None;
        for seq in chain.head().seq + 1..=place.seq {
            found = chain.take(&self.fetch_stored(seq).await?)?;
        }
        let rest = found.and_then(|mut commit| commit.split_at(place).map(|_| commit));
        Ok(rest.ok_or_else(|| self.rewritten(place.seq))?)
    }

    /// The commits from here to `target`, which another log names. It waits out a broker that is away.
    pub async fn read_through(&mut self, target: Cursor) -> Result<Vec<Commit>, Halt> {
        // The other log vouches that this much was stored, so there is no need to ask.
        self.known_seq = self.known_seq.max(target.seq);
        let mut commits = Vec::new();
        let mut outage = Outage::default();
        while self.next_seq() <= target.seq && self.inside != Some(target) {
            let next = self.next().await;
            commits.extend(outage.retry_after_pause(next).await?.flatten());
        }
        if let Some(mut last) = commits.pop_if(|_| target.inside) {
            let piece = last.split_at(target);
            commits.push(piece.ok_or_else(|| self.rewritten(target.seq))?);
            self.put_back(last);
        }
        if self.position() != target.position
            || commits.last().is_some_and(|last| last.cursor != target)
        {
            return Err(self.rewritten(target.seq));
        }
        Ok(commits)
    }

    /// Returns when there may be more to read. Safe to cancel.
    pub async fn changed(&mut self) {
        self.store.changed().await;
    }

    /// Appends `body`, which is whole lines, if nothing has been stored since what was last read.
    ///
    /// After an error the commit may yet be stored. It is then read back like any other writer's.
    pub async fn append(
        &mut self,
        mut body: Bytes,
        cursors: Cursors,
    ) -> Result<Appended, LogError> {
        assert!(
            body.is_empty() || body.ends_with(b"\n"),
            "a commit is whole lines"
        );
        if self
            .rival_seen_at
            .is_some_and(|seen_at| seen_at.elapsed() < RIVAL_TIMEOUT)
        {
            // Starting over now would undo the rival's parts, and it would then undo ours.
            sleep(PAUSE).await;
            return Ok(Appended::Lost);
        }
        if self.has_more() {
            return Ok(Appended::Lost);
        }
        let position =
            self.chain.head().position + memchr::memchr_iter(b'\n', &body).count() as u64;
        for part in 0.. {
            let lines = body.split_to(part_length(&body, self.store.max_message_bytes()));
            let header = Header {
                prev: self.chain.head().hash,
                part,
                last: body.is_empty(),
                position,
                cursors: cursors.clone(),
                lz4: None,
            };
            let (frame, payload) = Frame::seal(header, lines);
            if self.claim_next_slot(payload).await? == Appended::Lost {
                return Ok(Appended::Lost);
            }
            if self.chain.link(frame)?.is_some() {
                break;
            }
        }
        Ok(Appended::Stored)
    }

    /// Whether the last append was surely this writer's, and not a standby's with the same bytes.
    pub fn was_acknowledged(&self) -> bool {
        self.was_acknowledged
    }

    async fn claim_next_slot(&mut self, payload: Bytes) -> Result<Appended, LogError> {
        let appended = self
            .store
            .append(self.chain.head().seq, payload.clone())
            .await;
        self.was_acknowledged = appended.is_ok();
        let Err(failure) = appended else {
            self.known_seq = self.chain.head().seq + 1;
            return Ok(Appended::Stored);
        };
        // Brokers differ in how they refuse, and an acknowledgement can be lost. What is stored settles it.
        if !self.refresh().await? {
            return Err(failure.into());
        }
        let stored = self.fetch_stored(self.chain.head().seq + 1).await?;
        if stored.payload == payload {
            return Ok(Appended::Stored);
        }
        self.fetched.push_back(stored);
        Ok(Appended::Lost)
    }

    /// A message that is known to have been stored.
    async fn fetch_stored(&self, seq: u64) -> Result<Message, LogError> {
        let deadline = Instant::now() + self.store.patience();
        loop {
            match self.store.fetch(seq).await? {
                Some(message) => return Ok(message),
                None if Instant::now() >= deadline => {
                    return Err(self.chain.halt(seq, "is missing").into());
                }
                None => sleep(PAUSE).await,
            }
        }
    }

    fn rewritten(&self, seq: u64) -> Halt {
        self.chain.halt(
            seq,
            "is not the commit that was read there before: the log lost its tail, or is another log",
        )
    }
}

/// As many whole lines as fit, so that each part is readable by itself. Only a longer line is cut.
fn part_length(body: &[u8], max_bytes: usize) -> usize {
    if body.len() <= max_bytes {
        return body.len();
    }
    memchr::memrchr(b'\n', &body[..max_bytes]).map_or(max_bytes, |newline| newline + 1)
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
            Halt(format!(
                "a stored event cannot be read, and may be from a newer build: {fault}"
            ))
        })
    })
}
