//! Reads a stretch of a large commit again, from only the messages that hold it.

use std::ops::Range;

use crate::{Cursor, Frame, Halt, Hash, LogError, Store, Unavailable};

/// The messages of one commit, in order.
pub struct Parts(Vec<Part>);

struct Part {
    seq: u64,
    hash: Hash,
    length: usize,
}

impl Parts {
    /// Of the commit that ends at `end`. Each part is vouched for by the hash in the one after it.
    pub async fn of(store: &impl Store, end: Cursor) -> Result<Self, LogError> {
        let mut parts = Vec::new();
        let mut hash = end.hash;
        for seq in (1..=end.seq).rev() {
            let Some(frame) = fetch(store, seq, hash).await? else {
                continue;
            };
            let length = frame
                .header
                .lz4
                .map_or_else(|| frame.lines().map(|lines| lines.len()), Ok);
            let length = length.map_err(|fault| halt(store, seq, &fault))?;
            parts.push(Part { seq, hash, length });
            if frame.header.part == 0 {
                break;
            }
            hash = frame.header.prev;
        }
        parts.reverse();
        Ok(Self(parts))
    }

    /// These bytes of the commit's body.
    pub async fn read(
        &self,
        store: &impl Store,
        wanted: Range<usize>,
    ) -> Result<Vec<u8>, LogError> {
        let mut bytes = Vec::with_capacity(wanted.len());
        let mut end = 0;
        for &Part { seq, hash, length } in &self.0 {
            let start = end;
            end += length;
            if end <= wanted.start || wanted.end <= start {
                continue;
            }
            let frame = fetch(store, seq, hash).await?;
            let frame = frame.ok_or_else(|| halt(store, seq, "is no longer a commit"))?;
            let lines = frame.lines().map_err(|fault| halt(store, seq, &fault))?;
            let within = wanted.start.max(start) - start..wanted.end.min(end) - start;
            bytes.extend_from_slice(&lines[within]);
        }
        assert_eq!(bytes.len(), wanted.len(), "the stretch is in the commit");
        Ok(bytes)
    }
}

/// `None` for a stray message.
async fn fetch(store: &impl Store, seq: u64, hash: Hash) -> Result<Option<Frame>, LogError> {
    let message = store.fetch(seq).await?;
    let message = message
        .ok_or_else(|| Unavailable(format!("message {seq} of {} is not there", store.name())))?;
    let frame = Frame::open(&message).map_err(|fault| halt(store, seq, &fault))?;
    if frame.as_ref().is_some_and(|frame| frame.hash != hash) {
        return Err(halt(store, seq, "is not the commit that was read there before").into());
    }
    Ok(frame)
}

fn halt(store: &impl Store, seq: u64, fault: &str) -> Halt {
    Halt(format!("message {seq} of {} {fault}", store.name()))
}
