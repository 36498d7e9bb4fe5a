//! Checks a log's messages one after another, and puts its commits together.

use bytes::Bytes;

use crate::{Cursor, Cursors, Frame, Halt, Message};

#[derive(Debug, Clone)]
pub struct Commit {
    pub cursor: Cursor,
    /// The log's position before this commit.
    pub start: u64,
    pub cursors: Cursors,
    /// Events, one a line.
    pub body: Bytes,
}

impl Commit {
    /// Takes the first `length` bytes, which are whole lines, as a piece with a cursor of its own.
    pub fn split_to(&mut self, length: usize) -> Self {
        let body = self.body.split_to(length);
        let position = self.start + memchr::memchr_iter(b'\n', &body).count() as u64;
        Self {
            cursor: Cursor {
                position,
                inside: true,
                ..self.cursor
            },
            start: std::mem::replace(&mut self.start, position),
            cursors: self.cursors.clone(),
            body,
        }
    }

    /// Takes the piece that ends at `place`, if that is inside this commit.
    pub(crate) fn split_at(&mut self, place: Cursor) -> Option<Self> {
        let lines = place.position.checked_sub(self.start)?;
        let ends = memchr::memchr_iter(b'\n', &self.body).map(|newline| newline + 1);
        let length = std::iter::once(0).chain(ends).nth(lines as usize)?;
        Some(self.split_to(length)).filter(|piece| piece.cursor == place)
    }
}

pub struct Chain {
    name: String,
    /// The last message, which may be a stray or a part, with the last commit's position.
    head: Cursor,
    last_commit: Cursor,
    /// The bodies of an unfinished commit's parts.
    parts: Vec<Bytes>,
}

impl Chain {
    pub fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            head: Cursor::default(),
            last_commit: Cursor::default(),
            parts: Vec::new(),
        }
    }

    pub fn head(&self) -> Cursor {
        self.head
    }

    pub(crate) fn last_commit(&self) -> Cursor {
        self.last_commit
    }

    pub(crate) fn is_inside_a_commit(&self) -> bool {
        !self.parts.is_empty()
    }

    pub(crate) fn jump(&mut self, cursor: Cursor) {
        self.head = cursor;
        self.last_commit = cursor;
        self.parts.clear();
    }

    /// Adds the next message, and gives the commit that it completes, if it does.
    pub fn take(&mut self, message: &Message) -> Result<Option<Commit>, Halt> {
        let seq = self.head.seq + 1;
        let Some(frame) = Frame::open(message).map_err(|fault| self.halt(seq, &fault))? else {
            // An empty one only proves that the stream takes writes.
            if !message.payload.is_empty() {
                tracing::warn!(
                    "message {seq} of {} is no commit, and is passed over",
                    self.name
                );
            }
            self.head.seq = seq;
            return Ok(None);
        };
        self.link(frame)
    }

    pub(crate) fn link(&mut self, frame: Frame) -> Result<Option<Commit>, Halt> {
        let seq = self.head.seq + 1;
        let body = frame.lines().map_err(|fault| self.halt(seq, &fault))?;
        let Frame { hash, header, .. } = frame;
        if header.prev != self.head.hash {
            return Err(self.halt(
                seq,
                "does not follow the commit before it: one is missing, or was replaced",
            ));
        }
        if header.part == 0 {
            self.parts.clear();
        }
        if header.part as usize != self.parts.len() {
            return Err(self.halt(seq, "is a part out of order"));
        }
        self.parts.push(body);
        if !header.last {
            self.head.seq = seq;
            self.head.hash = hash;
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
        self.jump(Cursor {
            seq,
            hash,
            position: header.position,
            inside: false,
        });
        Ok(Some(Commit {
            cursor: self.head,
            start,
            cursors: header.cursors,
            body,
        }))
    }

    pub fn halt(&self, seq: u64, fault: &str) -> Halt {
        Halt(format!("message {seq} of {} {fault}", self.name))
    }
}
