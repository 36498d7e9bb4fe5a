//! Rows for `COPY`, encoded as they are added, so that a batch is only bytes to send.
//!
//! The driver's `BinaryCopyInWriter` cannot encode ahead of the statement, and waits for Postgres every 4 KB.

use bytes::{BufMut, BytesMut};
use tokio_postgres::error::SqlState;
use tollgate_collections::prefetch::fetch;

use crate::{
    database::Transaction,
    error::Error,
    rows::{Row, column_names},
};

const HEADER: &[u8] = b"PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0";
const TRAILER: i16 = -1;
const PIECE_BYTES: usize = 256 * 1024;
/// From this size, a batch gains more from being sorted than the sorting costs.
const SORT_FROM_ROWS: usize = 10_000;
const ROWS_TO_PREFETCH: usize = 8;

/// A row of a table with an index by player.
pub(crate) trait OfPlayer: Row {
    fn player(&self) -> Option<&str>;
}

/// A large batch is written in order of player, so that each row's place in that index is near the last one's.
pub(crate) struct ByPlayer<R> {
    earlier: Encoded,
    last: Option<R>,
}

impl<R> Default for ByPlayer<R> {
    fn default() -> Self {
        Self {
            earlier: Encoded::default(),
            last: None,
        }
    }
}

impl<R: OfPlayer> ByPlayer<R> {
    pub(crate) fn push(&mut self, row: R) {
        self.encode_last();
        self.last = Some(row);
    }

    pub(crate) fn held_bytes(&self) -> usize {
        self.earlier.held_bytes()
    }

    /// Only the last row can still be changed.
    pub(crate) fn last_mut(&mut self) -> Option<&mut R> {
        self.last.as_mut()
    }

    pub(crate) async fn write(
        mut self,
        transaction: &Transaction<'_>,
        table: &str,
    ) -> Result<(), Error> {
        self.encode_last();
        if self.earlier.places.len() >= SORT_FROM_ROWS {
            self.earlier.places.sort_unstable();
        }
        self.earlier.send::<R>(transaction, table).await
    }

    fn encode_last(&mut self) {
        if let Some(row) = &self.last {
            self.earlier
                .add(prefix(row.player().unwrap_or_default()), row);
        }
    }
}

/// Adds rows to a table, in the order given.
pub(crate) async fn copy<R: Row>(
    transaction: &Transaction<'_>,
    table: &str,
    rows: &[R],
) -> Result<(), Error> {
    let mut encoded = Encoded::default();
    rows.iter().for_each(|row| encoded.add(0, row));
    encoded.send::<R>(transaction, table).await
}

/// As [`copy`], and says whether the rows were all new. If one was not, none is written.
pub(crate) async fn copy_if_new<R: Row>(
    transaction: &Transaction<'_>,
    table: &str,
    rows: &[R],
) -> Result<bool, Error> {
    transaction.batch_execute("SAVEPOINT new_rows").await?;
    match copy(transaction, table, rows).await {
        Ok(()) => {
            transaction.batch_execute("RELEASE new_rows").await?;
            Ok(true)
        }
        Err(error) if error.code() == Some(&SqlState::UNIQUE_VIOLATION) => {
            transaction
                .batch_execute("ROLLBACK TO new_rows; RELEASE new_rows")
                .await?;
            Ok(false)
        }
        Err(error) => Err(error),
    }
}

#[derive(Default)]
struct Encoded {
    /// In pieces, so that a large batch is never copied in order to grow.
    full: Vec<BytesMut>,
    open: BytesMut,
    places: Vec<Place>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    order: u128,
    piece: u32,
    start: u32,
    end: u32,
}

impl Encoded {
    fn held_bytes(&self) -> usize {
        self.full.len() * PIECE_BYTES
            + self.open.len()
            + self.places.capacity() * size_of::<Place>()
    }

    fn add<R: Row>(&mut self, order: u128, row: &R) {
        if self.open.len() >= PIECE_BYTES {
            self.full
                .push(std::mem::replace(&mut self.open, new_piece()));
        }
        let start = self.open.len() as u32;
        self.open.put_i16(R::COLUMNS.len() as i16);
        row.put_fields(&mut self.open);
        self.places.push(Place {
            order,
            piece: self.full.len() as u32,
            start,
            end: self.open.len() as u32,
        });
    }

    async fn send<R: Row>(
        mut self,
        transaction: &Transaction<'_>,
        table: &str,
    ) -> Result<(), Error> {
        if self.places.is_empty() {
            return Ok(());
        }
        let statement = format!(
            "COPY {table} ({}) FROM STDIN (FORMAT binary)",
            column_names::<R>()
        );
        self.full.push(self.open);
        let row = |place: &Place| {
            &self.full[place.piece as usize][place.start as usize..place.end as usize]
        };
        let mut next = 0;
        let pieces = std::iter::from_fn(|| {
            self.places.get(next)?;
            let mut out = if next == 0 {
                BytesMut::from(HEADER)
            } else {
                new_piece()
            };
            while out.len() < PIECE_BYTES
                && let Some(place) = self.places.get(next)
            {
                if let Some(later) = self.places.get(next + ROWS_TO_PREFETCH) {
                    fetch(row(later));
                }
                out.extend_from_slice(row(place));
                next += 1;
            }
            if next == self.places.len() {
                out.put_i16(TRAILER);
            }
            Some(out.freeze())
        });
        transaction.copy_in(&statement, pieces).await
    }
}

/// With room for the row that fills it.
fn new_piece() -> BytesMut {
    BytesMut::with_capacity(PIECE_BYTES + 4096)
}

/// The first bytes of a text, as a number that sorts as they do.
fn prefix(text: &str) -> u128 {
    let mut bytes = [0; 16];
    let length = text.len().min(bytes.len());
    bytes[..length].copy_from_slice(&text.as_bytes()[..length]);
    u128::from_be_bytes(bytes)
}
