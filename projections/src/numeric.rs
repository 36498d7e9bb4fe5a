//! Amounts in the binary form of `numeric`.

use std::error::Error;

use bytes::{BufMut, BytesMut};
use tokio_postgres::types::{IsNull, ToSql, Type, accepts, to_sql_checked};
use tollgate_events::Amount;

/// In millionths. Below this, the whole part is one group of four digits.
const SHORT: u64 = 10_000_000_000;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Numeric(pub Amount);

impl Numeric {
    #[inline]
    pub(crate) fn put(self, out: &mut impl BufMut) {
        let Ok(millionths @ ..SHORT) = u64::try_from(self.0.millionths()) else {
            let mut digits = Vec::with_capacity(48);
            self.0.write_digits(&mut digits);
            return put_digits(out, &digits);
        };
        let whole = millionths / 1_000_000;
        let fraction = millionths % 1_000_000;
        let decimals = [1_000_000, 100_000, 10_000, 1000, 100, 10]
            .iter()
            .filter(|unit| fraction % **unit > 0)
            .count();
        let words = [
            3,
            0,
            0,
            decimals as u64,
            whole,
            fraction / 100,
            fraction % 100 * 100,
        ];
        out.put_slice(words.map(|word| (word as u16).to_be_bytes()).as_flattened());
    }
}

impl ToSql for Numeric {
    fn to_sql(&self, _: &Type, out: &mut BytesMut) -> Result<IsNull, Box<dyn Error + Sync + Send>> {
        self.put(out);
        Ok(IsNull::No)
    }

    accepts!(NUMERIC);
    to_sql_checked!();
}

/// A `numeric` is groups of four digits, counted outwards from the point. Postgres drops the empty ones.
pub(crate) fn put_digits(out: &mut impl BufMut, decimal: &[u8]) {
    const NEGATIVE: u16 = 0x4000;
    let (sign, digits) = decimal
        .strip_prefix(b"-")
        .map_or((0, decimal), |digits| (NEGATIVE, digits));
    let mut sides = digits.splitn(2, |byte| *byte == b'.');
    let whole = sides.next().unwrap_or_default();
    let fraction = sides.next().unwrap_or_default();
    let value = |group: &[u8]| {
        group
            .iter()
            .fold(0, |sum, digit| sum * 10 + u16::from(digit - b'0'))
    };
    let whole_groups = whole.len().div_ceil(4);
    let mut put = |word: u16| out.put_u16(word);
    put((whole_groups + fraction.len().div_ceil(4)) as u16);
    put((whole_groups as i16 - 1).cast_unsigned());
    put(sign);
    put(fraction.len() as u16);
    whole.rchunks(4).rev().for_each(|group| put(value(group)));
    fraction
        .chunks(4)
        .for_each(|group| put(value(group) * 10_u16.pow(4 - group.len() as u32)));
}
