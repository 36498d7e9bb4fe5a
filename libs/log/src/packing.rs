//! Packs the body of a large message, in the legacy LZ4 frame: one block, which `lz4 -d` reads.
//!
//! Commits are large only under load, when each is written once and read up to four times. Small ones stay text.

use lz4_flex::block;

use crate::api::MAX_MESSAGE_BYTES;

const PACKED_FROM_BYTES: usize = 32 * 1024;
const MAGIC: [u8; 4] = 0x184C_2102_u32.to_le_bytes();

/// `None` where that is not worth it.
pub(crate) fn pack(body: &[u8]) -> Option<Vec<u8>> {
    if !(PACKED_FROM_BYTES..=MAX_MESSAGE_BYTES).contains(&body.len()) {
        return None;
    }
    let block = block::compress(body);
    let packed = [&MAGIC, &(block.len() as u32).to_le_bytes(), &block[..]].concat();
    (packed.len() < body.len()).then_some(packed)
}

pub(crate) fn unpack(packed: &[u8], length: usize) -> Result<Vec<u8>, String> {
    let block = (packed
        .strip_prefix(&MAGIC)
        .and_then(<[u8]>::split_first_chunk))
    .filter(|(size, block)| u32::from_le_bytes(**size) as usize == block.len());
    let (_, block) = block.ok_or("its body is no LZ4 frame")?;
    if length > MAX_MESSAGE_BYTES {
        return Err(format!("it claims {length} bytes, which no message holds"));
    }
    let body = block::decompress(block, length)
        .map_err(|error| format!("its body cannot be unpacked: {error}"))?;
    if body.len() != length {
        return Err(format!(
            "its body unpacks to {} bytes, and not {length}",
            body.len()
        ));
    }
    Ok(body)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_large_body_that_shrinks_is_packed() {
        let text = b"{\"input\":1}\n".repeat(PACKED_FROM_BYTES);
        assert_eq!(pack(&text[..PACKED_FROM_BYTES - 1]), None);
        assert_eq!(unpack(&pack(&text).unwrap(), text.len()).unwrap(), text);
        let mut noise = vec![0; PACKED_FROM_BYTES];
        blake3::Hasher::new().finalize_xof().fill(&mut noise);
        assert_eq!(pack(&noise), None);
    }

    #[test]
    fn a_body_that_is_not_what_its_header_says_is_refused() {
        let length = PACKED_FROM_BYTES;
        let packed = pack(&vec![b'a'; length]).unwrap();
        for (packed, length, fault) in [
            (&packed[1..], length, "no LZ4 frame"),
            (&packed[..packed.len() - 1], length, "no LZ4 frame"),
            (&packed[..], length - 1, "cannot be unpacked"),
            (&packed[..], length + 1, "unpacks to 32768 bytes"),
            (&packed[..], usize::MAX, "no message holds"),
        ] {
            assert!(
                unpack(packed, length).unwrap_err().contains(fault),
                "{fault}"
            );
        }
    }
}
