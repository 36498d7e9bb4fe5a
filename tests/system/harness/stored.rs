//! What stored files say, for tests that look for something which must not be there.

use std::{fs, path::Path};

const LZ4_MAGIC: [u8; 4] = 0x184C_2102_u32.to_le_bytes();

/// Of a file, or of every file under a folder. Packed commits are unpacked, or a search would not see into them.
pub(crate) fn all_text_in(path: &Path) -> String {
    if let Ok(entries) = fs::read_dir(path) {
        return entries
            .map(|entry| all_text_in(&entry.unwrap().path()))
            .collect();
    }
    let bytes = fs::read(path).unwrap_or_default();
    let unpacked = (0..bytes.len()).filter_map(|at| {
        let (size, rest) = bytes[at..].strip_prefix(&LZ4_MAGIC)?.split_first_chunk()?;
        let block = rest.get(..u32::from_le_bytes(*size) as usize)?;
        // LZ4 shrinks nothing by more than 255 times.
        lz4_flex::block::decompress(block, block.len() * 255).ok()
    });
    String::from_utf8_lossy(&[bytes.clone(), unpacked.flatten().collect()].concat()).into_owned()
}
