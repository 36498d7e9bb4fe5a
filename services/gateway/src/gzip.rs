//! Unpacks gzip bodies, from HTTP and from NATS.
//!
//! tower-http's decompression is not used, because it stops after a body's first gzip member and reports no
//! error. The events in the rest of `cat a.gz b.gz` would be lost.

use std::io::Read;

use flate2::bufread::MultiGzDecoder;
use tollgate_events::{diagnose::quote, limits::REQUEST_BYTES};

use crate::{
    blocking,
    memory::{MemoryBudget, Reservation},
    problem::{Problem, ProblemReason},
};

const MAGIC: &[u8] = &[0x1F, 0x8B];

/// Whether `Content-Encoding` says gzip. Any other packing is refused.
pub(crate) fn is_declared(encoding: Option<&str>) -> Result<bool, Problem> {
    match encoding
        .map(|encoding| encoding.trim().to_ascii_lowercase())
        .as_deref()
    {
        None | Some("" | "identity") => Ok(false),
        Some("gzip" | "x-gzip") => Ok(true),
        Some(other) => Err(ProblemReason::UnknownEncoding
            .because(format!("a body is plain or gzip, and not {}", quote(other)))),
    }
}

/// Gives a plain body back as it is. No JSON starts as gzip does, so a `.gz` file needs no header.
pub(crate) async fn unpack(
    body: Vec<u8>,
    reservation: Reservation,
    is_declared: bool,
    memory: &MemoryBudget,
) -> Result<(Vec<u8>, Reservation), Problem> {
    if !is_declared && !body.starts_with(MAGIC) {
        return Ok((body, reservation));
    }
    let mut unpacked = memory.reserve(REQUEST_BYTES).await?;
    let body = blocking::run(move || gunzip(&body)).await?;
    unpacked.shrink_to(body.len());
    Ok((body, unpacked))
}

/// Stops at the limit, however much more the body would unpack to.
fn gunzip(packed: &[u8]) -> Result<Vec<u8>, Problem> {
    let mut decoder = MultiGzDecoder::new(packed);
    let mut body = Vec::new();
    let broken = |error| {
        Problem::bad_request(format!(
            "the body is not whole gzip: {error}; nothing was stored"
        ))
    };
    decoder
        .by_ref()
        .take(REQUEST_BYTES as u64)
        .read_to_end(&mut body)
        .map_err(broken)?;
    body.shrink_to_fit();
    if decoder.read(&mut [0]).map_err(broken)? > 0 {
        Err(Problem::body_too_large())
    } else {
        Ok(body)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use flate2::{Compression, write::GzEncoder};
    use proptest::prelude::*;

    use super::*;

    fn gzip(bytes: &[u8]) -> Vec<u8> {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    }

    #[test]
    fn the_limit_is_on_what_a_body_unpacks_to() {
        let mebibyte = gzip(&vec![b' '; 1 << 20]);
        assert_eq!(gunzip(&mebibyte.repeat(8)).unwrap().len(), REQUEST_BYTES);
        for packed in [
            [mebibyte.repeat(8), gzip(b" ")].concat(),
            mebibyte.repeat(1000),
        ] {
            assert_eq!(
                serde_json::json!(gunzip(&packed).unwrap_err())["reason"],
                "too_large"
            );
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn damaged_gzip_never_gives_other_bytes(body: Vec<u8>, at: prop::sample::Index, flipped in 1..=u8::MAX) {
            let mut packed = gzip(&body);
            prop_assert_eq!(&gunzip(&packed).unwrap(), &body);
            let at = at.index(packed.len());
            prop_assert!(gunzip(&packed[..at]).is_err());
            packed[at] ^= flipped;
            prop_assert!(gunzip(&packed).ok().is_none_or(|unpacked| unpacked == body));
        }
    }
}
