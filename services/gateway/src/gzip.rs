//! Unpacks gzip bodies, from HTTP and from NATS.
//!
//! tower-http's decompression is not used, because it stops after a body's first gzip member and reports no
//! error. The events in the rest of `cat a.gz b.gz` would be lost.

use std::io::Read;

use axum::body::Bytes;
use flate2::bufread::MultiGzDecoder;
use tollgate_events::{diagnose::quote, limits::REQUEST_BYTES};

use crate::{
    blocking,
    memory::Reservation,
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
    is_declared: bool,
    reservation: &mut Reservation,
) -> Result<Vec<u8>, Problem> {
    if !is_declared && !body.starts_with(MAGIC) {
        return Ok(body);
    }
    // Gzip ends with its unpacked length. That is too little where there are several members, or it lies.
    let claimed = body.last_chunk().map_or(0, |end| u32::from_le_bytes(*end));
    let packed = Bytes::from(body);
    let mut max_bytes = REQUEST_BYTES.min(claimed as usize);
    loop {
        reservation.grow_to(packed.len() + max_bytes).await?;
        let packed = packed.clone();
        match blocking::run(move || gunzip(&packed, max_bytes)).await? {
            Some(body) => {
                reservation.shrink_to(body.len());
                return Ok(body);
            }
            None if max_bytes < REQUEST_BYTES => max_bytes = REQUEST_BYTES,
            None => return Err(Problem::body_too_large()),
        }
    }
}

/// Gives `None` once it is past `max_bytes`, however much more the body would unpack to.
fn gunzip(packed: &[u8], max_bytes: usize) -> Result<Option<Vec<u8>>, Problem> {
    let mut body = Vec::with_capacity(max_bytes + 1);
    MultiGzDecoder::new(packed)
        .take(max_bytes as u64 + 1)
        .read_to_end(&mut body)
        .map_err(|error| {
            Problem::bad_request(format!(
                "the body is not whole gzip: {error}; nothing was stored"
            ))
        })?;
    body.shrink_to_fit();
    Ok(Some(body).filter(|body| body.len() <= max_bytes))
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use flate2::{Compression, write::GzEncoder};
    use proptest::prelude::*;
    use tollgate_events::Id;

    use super::*;
    use crate::memory::MemoryBudget;

    fn gzip(bytes: &[u8]) -> Vec<u8> {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    }

    #[tokio::test]
    async fn the_limit_is_on_what_a_body_unpacks_to() {
        let mut reservation = MemoryBudget::default().reservation(&Id::literal("game"));
        let mebibyte = gzip(&vec![b' '; 1 << 20]);
        let body = unpack(mebibyte.repeat(8), true, &mut reservation).await;
        assert_eq!(
            [body.unwrap().len(), reservation.bytes()],
            [REQUEST_BYTES; 2]
        );
        for packed in [
            [mebibyte.repeat(8), gzip(b" ")].concat(),
            mebibyte.repeat(1000),
        ] {
            assert_eq!(
                serde_json::json!(unpack(packed, true, &mut reservation).await.unwrap_err())["reason"],
                "too_large"
            );
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn damaged_gzip_never_gives_other_bytes(body: Vec<u8>, at: prop::sample::Index, flipped in 1..=u8::MAX) {
            let mut packed = gzip(&body);
            prop_assert_eq!(&gunzip(&packed, body.len()).unwrap().unwrap(), &body);
            let at = at.index(packed.len());
            prop_assert!(gunzip(&packed[..at], body.len()).is_err());
            packed[at] ^= flipped;
            prop_assert!(gunzip(&packed, 1 << 20).ok().flatten().is_none_or(|unpacked| unpacked == body));
        }
    }
}
