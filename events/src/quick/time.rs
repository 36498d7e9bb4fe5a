//! Times in the one form that Tollgate writes: UTC, with no decimals, or three, or six.

use chrono::{DateTime, Datelike, NaiveDate, Timelike};

use crate::Timestamp;

const FORM: [u8; 26] = *b"0000-00-00T00:00:00.000000";
/// The start and end of each number in it.
const PLACES: [(usize, usize); 7] = [
    (0, 4),
    (5, 7),
    (8, 10),
    (11, 13),
    (14, 16),
    (17, 19),
    (20, 26),
];

pub(super) fn read(text: &[u8]) -> Option<Timestamp> {
    let text = text.strip_suffix(b"Z")?;
    let mut whole = FORM;
    match text.len() {
        19 | 23 | 26 => whole[..text.len()].copy_from_slice(text),
        _ => return None,
    }
    let fits = |(byte, form): (&u8, u8)| {
        if form == b'0' {
            byte.is_ascii_digit()
        } else {
            *byte == form
        }
    };
    if !whole.iter().zip(FORM).all(fits) {
        return None;
    }
    let number = |(start, end)| {
        whole[start..end]
            .iter()
            .fold(0, |sum, digit| sum * 10 + u32::from(digit - b'0'))
    };
    let [year, month, day, hour, minute, second, micros] = PLACES.map(number);
    let time = NaiveDate::from_ymd_opt(year as i32, month, day)?
        .and_hms_micro_opt(hour, minute, second, micros)?;
    Some(Timestamp::from_micros(time.and_utc().timestamp_micros()))
}

/// With its quotes. False if its year has not four digits, and nothing was written.
pub(super) fn write(out: &mut Vec<u8>, at: Timestamp) -> bool {
    let time = DateTime::from_timestamp_micros(at.micros()).map(|time| time.naive_utc());
    let Some(time) = time.filter(|time| (0..=9999).contains(&time.year())) else {
        return false;
    };
    let mut text = FORM;
    let micros = time.nanosecond() / 1000;
    let numbers = [
        time.year() as u32,
        time.month(),
        time.day(),
        time.hour(),
        time.minute(),
        time.second(),
        micros,
    ];
    for ((start, end), mut number) in PLACES.into_iter().zip(numbers) {
        for digit in text[start..end].iter_mut().rev() {
            *digit = b'0' + (number % 10) as u8;
            number /= 10;
        }
    }
    let length = match micros {
        0 => 19,
        _ if micros.is_multiple_of(1000) => 23,
        _ => 26,
    };
    out.push(b'"');
    out.extend_from_slice(&text[..length]);
    out.extend_from_slice(b"Z\"");
    true
}
