use serde::de::DeserializeOwned;
use serde_json::Deserializer;

use super::{Quick, Reader, plain_length, time};
use crate::{
    Amount, Count, Factor, Id, Measure, Multiplier, Timestamp, Zone,
    derived::Factors,
    input::{Facts, Meta},
    limits::MAGNITUDE,
    number::decimal,
    write_json,
};

impl Quick for Id {
    fn write(&self, out: &mut Vec<u8>) {
        if plain_length(self.as_bytes()) < self.len() {
            return write_json(out, self);
        }
        quoted(out, |out| out.extend_from_slice(self.as_bytes()));
    }

    #[inline]
    fn read(text: &mut Reader) -> Option<Self> {
        match text.plain_string() {
            Some(plain) => Self::from_plain(plain),
            None => text.string()?.parse().ok(),
        }
    }
}

impl Quick for Amount {
    fn write(&self, out: &mut Vec<u8>) {
        quoted(out, |out| self.write_digits(out));
    }

    fn read(text: &mut Reader) -> Option<Self> {
        Some(Self::from_millionths(
            decimal::short_and_exact(text.plain_string()?, Self::DECIMALS)?.into(),
        ))
    }
}

impl Quick for Multiplier {
    fn write(&self, out: &mut Vec<u8>) {
        quoted(out, |out| self.write_digits(out));
    }

    fn read(text: &mut Reader) -> Option<Self> {
        text.plain_string()?.parse().ok()
    }
}

impl Quick for Factor {
    #[inline]
    fn write(&self, out: &mut Vec<u8>) {
        if self.is_one() {
            out.extend_from_slice(br#""1""#);
        } else {
            quoted(out, |out| self.write_digits(out));
        }
    }

    #[inline]
    fn read(text: &mut Reader) -> Option<Self> {
        if text.skip(r#""1""#) {
            return Some(Self::ONE);
        }
        text.plain_string()?.parse().ok()
    }
}

impl Quick for Factors {
    fn write(&self, out: &mut Vec<u8>) {
        out.push(b'[');
        for factor in &self.first {
            factor.write(out);
            out.push(b',');
        }
        self.last.write(out);
        out.push(b']');
    }

    fn read(text: &mut Reader) -> Option<Self> {
        let mut factors = Self::NONE;
        text.expect("[")?;
        for factor in &mut factors.first {
            *factor = Factor::read(text)?;
            text.expect(",")?;
        }
        if !text.skip(r#""1""#) {
            factors.last = Multiplier::read(text)?;
        }
        text.expect("]").map(|()| factors)
    }
}

impl Quick for Measure {
    fn write(&self, out: &mut Vec<u8>) {
        decimal::write(out, self.millionths().into(), Amount::DECIMALS);
    }

    fn read(text: &mut Reader) -> Option<Self> {
        Self::parse(text.number()?, -MAGNITUDE..=MAGNITUDE).ok()
    }
}

impl Quick for u64 {
    fn write(&self, out: &mut Vec<u8>) {
        decimal::write(out, (*self).into(), 0);
    }

    fn read(text: &mut Reader) -> Option<Self> {
        text.number()?.parse().ok()
    }
}

impl Quick for u32 {
    fn write(&self, out: &mut Vec<u8>) {
        u64::from(*self).write(out);
    }

    fn read(text: &mut Reader) -> Option<Self> {
        text.number()?.parse().ok()
    }
}

impl Quick for i32 {
    fn write(&self, out: &mut Vec<u8>) {
        decimal::write(out, (*self).into(), 0);
    }

    /// Serde takes `-0` for a float.
    fn read(text: &mut Reader) -> Option<Self> {
        text.number()?.parse().ok().filter(|number| *number != 0)
    }
}

impl Quick for Count {
    fn write(&self, out: &mut Vec<u8>) {
        self.0.write(out);
    }

    fn read(text: &mut Reader) -> Option<Self> {
        u32::read(text)
            .filter(|count| i64::from(*count) <= MAGNITUDE)
            .map(Self)
    }
}

impl Quick for bool {
    fn write(&self, out: &mut Vec<u8>) {
        if *self {
            out.extend_from_slice(b"true")
        } else {
            out.extend_from_slice(b"false")
        }
    }

    fn read(text: &mut Reader) -> Option<Self> {
        if text.skip("true") {
            Some(true)
        } else {
            text.expect("false").map(|()| false)
        }
    }
}

impl Quick for Zone {
    fn write(&self, out: &mut Vec<u8>) {
        quoted(out, |out| out.extend_from_slice(self.as_str().as_bytes()));
    }

    fn read(text: &mut Reader) -> Option<Self> {
        let code = text.plain_string()?;
        Self::ALL.iter().copied().find(|zone| zone.as_str() == code)
    }
}

impl Quick for Timestamp {
    fn write(&self, out: &mut Vec<u8>) {
        if !time::write(out, *self) {
            write_json(out, self);
        }
    }

    fn read(text: &mut Reader) -> Option<Self> {
        let text = text.plain_string().or_else(|| text.number())?;
        time::read(text.as_bytes()).or_else(|| text.parse().ok())
    }
}

impl Quick for Meta {
    fn write(&self, out: &mut Vec<u8>) {
        write_json(out, self);
    }

    fn read(text: &mut Reader) -> Option<Self> {
        read_by_serde(text)
    }
}

impl Quick for Facts {
    fn write(&self, out: &mut Vec<u8>) {
        write_json(out, self);
    }

    fn read(text: &mut Reader) -> Option<Self> {
        read_by_serde(text)
    }
}

fn read_by_serde<T: DeserializeOwned>(text: &mut Reader) -> Option<T> {
    let mut values = Deserializer::from_str(text.0).into_iter();
    let value = values.next()?.ok()?;
    text.take(values.byte_offset()).map(|_| value)
}

impl<T: Quick> Quick for Option<T> {
    #[inline]
    fn write(&self, out: &mut Vec<u8>) {
        match self {
            Some(value) => value.write(out),
            None => out.extend_from_slice(b"null"),
        }
    }

    #[inline]
    fn read(text: &mut Reader) -> Option<Self> {
        if text.skip("null") {
            Some(None)
        } else {
            T::read(text).map(Some)
        }
    }
}

impl<T: Quick> Quick for Box<T> {
    fn write(&self, out: &mut Vec<u8>) {
        T::write(self, out);
    }

    #[inline]
    fn read(text: &mut Reader) -> Option<Self> {
        T::read(text).map(Self::new)
    }
}

impl<T: Quick> Quick for Vec<T> {
    fn write(&self, out: &mut Vec<u8>) {
        enclosed(out, b"[]", |out| {
            for item in self {
                out.push(b',');
                item.write(out);
            }
        });
    }

    fn read(text: &mut Reader) -> Option<Self> {
        text.expect("[")?;
        let mut items = vec![T::read(text)?];
        while text.skip(",") {
            items.push(T::read(text)?);
        }
        text.expect("]").map(|()| items)
    }
}

#[inline(always)]
fn quoted(out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) {
    out.push(b'"');
    write(out);
    out.push(b'"');
}

/// `write` puts a comma before each item, the first of which becomes the opening bracket.
#[inline(always)]
pub(super) fn enclosed(
    out: &mut Vec<u8>,
    [open, close]: &[u8; 2],
    write: impl FnOnce(&mut Vec<u8>),
) {
    let start = out.len();
    write(out);
    match out.get_mut(start) {
        Some(comma) => *comma = *open,
        None => out.push(*open),
    }
    out.push(*close);
}
