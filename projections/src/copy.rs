//! Rows in the binary form of `COPY`, encoded as events are read so that a batch is only bytes to send.

use std::{fmt::Display, io::Write, pin::pin};

use bytes::{BufMut, Bytes};
use futures_util::SinkExt;
use serde::Serialize;
use tokio_postgres::Transaction;
use tollgate_events::{Timestamp, write_json};

const SIGNATURE: &[u8] = b"PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0";
const TRAILER: &[u8] = &[0xff, 0xff];
const MICROS_FROM_1970_TO_2000: i64 = 946_684_800_000_000;
const JSONB_VERSION: u8 = 1;
const SEND_BYTES: usize = 256 * 1024;

#[derive(Default)]
pub(crate) struct CopyRows {
    /// Earlier rows, in pieces, so that a large batch is never copied in order to grow.
    full: Vec<Bytes>,
    bytes: Vec<u8>,
    /// Where the last row keeps its count of fields.
    row_start: usize,
    scratch: Vec<u8>,
}

impl CopyRows {
    /// Starts a row. Its fields follow in the order of the table's columns.
    pub(crate) fn row(&mut self) -> &mut Self {
        if self.bytes.len() >= SEND_BYTES {
            self.full.push(Bytes::copy_from_slice(&self.bytes));
            self.bytes.clear();
        }
        self.row_start = self.bytes.len();
        self.bytes.put_i16(0);
        self
    }

    pub(crate) fn raw(&mut self, value: &[u8]) -> &mut Self {
        self.field(|bytes| bytes.put_slice(value))
    }

    pub(crate) fn text(&mut self, value: &str) -> &mut Self {
        self.raw(value.as_bytes())
    }

    pub(crate) fn optional<T>(
        &mut self,
        value: Option<T>,
        put: impl FnOnce(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        match value {
            Some(value) => put(self, value),
            None => self.null(),
        }
    }

    pub(crate) fn boolean(&mut self, value: bool) -> &mut Self {
        self.raw(&[value.into()])
    }

    pub(crate) fn integer(&mut self, value: i32) -> &mut Self {
        self.raw(&value.to_be_bytes())
    }

    pub(crate) fn bigint(&mut self, value: i64) -> &mut Self {
        self.raw(&value.to_be_bytes())
    }

    pub(crate) fn time(&mut self, value: Timestamp) -> &mut Self {
        self.bigint(value.micros() - MICROS_FROM_1970_TO_2000)
    }

    pub(crate) fn jsonb(&mut self, value: Option<&impl Serialize>) -> &mut Self {
        let Some(value) = value else { return self.null() };
        self.field(|bytes| {
            bytes.put_u8(JSONB_VERSION);
            write_json(bytes, value);
        })
    }

    /// `value` must show as a plain decimal. It may be finer than any decimal library holds.
    pub(crate) fn numeric(&mut self, value: impl Display) -> &mut Self {
        let mut decimal = std::mem::take(&mut self.scratch);
        decimal.clear();
        let _ = write!(decimal, "{value}");
        self.field(|bytes| put_numeric(bytes, &decimal));
        self.scratch = decimal;
        self
    }

    /// A field whose bytes `write` appends.
    pub(crate) fn field(&mut self, write: impl FnOnce(&mut Vec<u8>)) -> &mut Self {
        self.null();
        let start = self.bytes.len();
        write(&mut self.bytes);
        let length = (self.bytes.len() - start) as i32;
        self.bytes[start - 4..start].copy_from_slice(&length.to_be_bytes());
        self
    }

    fn null(&mut self) -> &mut Self {
        self.bytes[self.row_start + 1] += 1;
        self.bytes.put_i32(-1);
        self
    }

    pub(crate) async fn write(
        self,
        transaction: &Transaction<'_>,
        table: &str,
    ) -> Result<(), tokio_postgres::Error> {
        if self.bytes.is_empty() {
            return Ok(());
        }
        let statement = format!("COPY {table} FROM STDIN (FORMAT binary)");
        let mut sink = pin!(transaction.copy_in::<_, Bytes>(&statement).await?);
        sink.feed(Bytes::from_static(SIGNATURE)).await?;
        for rows in self.full.into_iter().chain([self.bytes.into()]) {
            sink.feed(rows).await?;
        }
        sink.feed(Bytes::from_static(TRAILER)).await?;
        sink.finish().await.map(drop)
    }
}

/// A `numeric` is groups of four digits, counted outwards from the point. Postgres drops the empty ones.
fn put_numeric(out: &mut Vec<u8>, decimal: &[u8]) {
    const NEGATIVE: u16 = 0x4000;
    let (sign, digits) = decimal.strip_prefix(b"-").map_or((0, decimal), |digits| (NEGATIVE, digits));
    let mut sides = digits.splitn(2, |byte| *byte == b'.');
    let (whole, fraction) = (sides.next().unwrap_or_default(), sides.next().unwrap_or_default());
    let value = |group: &[u8]| group.iter().fold(0, |sum, digit| sum * 10 + u16::from(digit - b'0'));
    let whole_groups = whole.len().div_ceil(4);
    out.put_u16((whole_groups + fraction.len().div_ceil(4)) as u16);
    out.put_i16(whole_groups as i16 - 1);
    out.put_u16(sign);
    out.put_u16(fraction.len() as u16);
    whole.rchunks(4).rev().for_each(|group| out.put_u16(value(group)));
    fraction.chunks(4).for_each(|group| out.put_u16(value(group) * 10_u16.pow(4 - group.len() as u32)));
}
