//! The Postgres type of each Rust type that a row can hold.

use std::{
    error::Error,
    time::{Duration, SystemTime},
};

use bytes::{BufMut, BytesMut};
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use smol_str::SmolStr;
use tokio_postgres::types::{IsNull, Json, ToSql, Type, accepts, to_sql_checked};
use tollgate_events::{Amount, Id, Multiplier, Timestamp};
use uuid::Uuid;

pub(crate) trait Column {
    const TYPE: Type;

    fn value(&self) -> impl ToSql + Send + Sync;

    /// As a field of `COPY`: a length, which is -1 for a null, and then the bytes that the driver gives it.
    #[inline]
    fn put(&self, out: &mut BytesMut) {
        out.put_i32(-1);
        let start = out.len();
        let is_null = self.value().to_sql(&Self::TYPE, out);
        if let IsNull::No = is_null.expect("a column's value fits its type") {
            let length = (out.len() - start) as i32;
            out[start - 4..start].copy_from_slice(&length.to_be_bytes());
        }
    }
}

macro_rules! columns {
    ($($rust:ty as $sql:ident: |$own:ident| $value:expr;)+) => {$(
        impl Column for $rust {
            const TYPE: Type = Type::$sql;

            fn value(&self) -> impl ToSql + Send + Sync {
                let $own = self;
                $value
            }
        }
    )+};
}

columns! {
    bool as BOOL: |flag| *flag;
    i32 as INT4: |number| *number;
    i64 as INT8: |number| *number;
    &'static str as TEXT: |text| *text;
    String as TEXT: |text| text.as_str();
    SmolStr as TEXT: |text| text.as_str();
    Id as TEXT: |id| id.as_str();
    Vec<u8> as BYTEA: |bytes| bytes.as_slice();
    Uuid as UUID: |id| *id;
    Timestamp as TIMESTAMPTZ: |at| system_time(*at);
    Jsonb as JSONB: |json| Json(&*json.0);
    Amount as NUMERIC: |amount| Decimal(digits(|out| amount.write_digits(out)));
    Multiplier as NUMERIC: |multiplier| Decimal(digits(|out| multiplier.write_digits(out)));
}

impl<T: Column> Column for Option<T> {
    const TYPE: Type = T::TYPE;

    fn value(&self) -> impl ToSql + Send + Sync {
        self.as_ref().map(T::value)
    }
}

/// JSON as text, which takes less of a large batch's memory than a tree of values.
#[derive(Clone)]
pub(crate) struct Jsonb(Box<RawValue>);

impl Jsonb {
    pub(crate) fn bytes(&self) -> usize {
        self.0.get().len()
    }

    pub(crate) fn of(value: &impl Serialize) -> Self {
        Self(to_raw_value(value).expect("Tollgate's types have text keys and always serialize"))
    }
}

/// The driver takes times in this form.
pub fn system_time(at: Timestamp) -> SystemTime {
    let from_1970 = Duration::from_micros(at.micros().unsigned_abs());
    if at.micros() < 0 {
        SystemTime::UNIX_EPOCH - from_1970
    } else {
        SystemTime::UNIX_EPOCH + from_1970
    }
}

/// A number's digits, such as `-12.5`. rust_decimal holds only 28, and an amount or a multiplier can have more.
#[derive(Debug)]
struct Decimal(Vec<u8>);

fn digits(write: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut out = Vec::with_capacity(48);
    write(&mut out);
    out
}

impl ToSql for Decimal {
    /// A `numeric` is groups of four digits, counted outwards from the point.
    fn to_sql(&self, _: &Type, out: &mut BytesMut) -> Result<IsNull, Box<dyn Error + Sync + Send>> {
        const NEGATIVE: u16 = 0x4000;
        let (sign, digits) = match self.0.strip_prefix(b"-") {
            Some(digits) => (NEGATIVE, digits),
            None => (0, &self.0[..]),
        };
        let mut sides = digits.splitn(2, |byte| *byte == b'.');
        let whole = sides.next().unwrap_or_default();
        let fraction = sides.next().unwrap_or_default();
        let value = |group: &[u8]| {
            group
                .iter()
                .fold(0, |sum, digit| sum * 10 + u16::from(digit - b'0'))
        };
        let whole_groups = whole.len().div_ceil(4);
        out.put_u16((whole_groups + fraction.len().div_ceil(4)) as u16);
        out.put_i16(whole_groups as i16 - 1);
        out.put_u16(sign);
        out.put_u16(fraction.len() as u16);
        for group in whole.rchunks(4).rev() {
            out.put_u16(value(group));
        }
        for group in fraction.chunks(4) {
            out.put_u16(value(group) * 10_u16.pow(4 - group.len() as u32));
        }
        Ok(IsNull::No)
    }

    accepts!(NUMERIC);
    to_sql_checked!();
}
