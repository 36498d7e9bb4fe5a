//! A short cut through JSON for the three lines that are nearly all of a history: an action, its effort, its receipt.
//!
//! Serde defines the format. This writes the same bytes, and reads only sound text on one line with no escapes,
//! leaving all else to serde. Property tests hold the two together.

mod lines;
mod time;
mod values;

#[cfg(test)]
mod tests;

pub use lines::read_sent;
pub(crate) use lines::{read_record, read_stored, write_derived, write_record, write_stored};

/// A value that has a short cut.
pub trait Quick: Sized {
    /// Appends what serde would.
    fn write(&self, out: &mut Vec<u8>);

    /// `None` does not mean that the text is wrong, only that serde must read it.
    fn read(text: &mut Reader) -> Option<Self>;
}

/// The text that is still to be read.
pub struct Reader<'a>(&'a str);

impl<'a> Reader<'a> {
    fn whole<T: Quick>(text: &'a str) -> Option<T> {
        let mut reader = Self(text);
        T::read(&mut reader).filter(|_| reader.0.is_empty())
    }

    #[inline(always)]
    fn skip(&mut self, literal: &str) -> bool {
        self.0
            .strip_prefix(literal)
            .map(|rest| self.0 = rest)
            .is_some()
    }

    #[inline(always)]
    fn expect(&mut self, literal: &str) -> Option<()> {
        self.skip(literal).then_some(())
    }

    /// A string of printable ASCII with no escapes. Nothing is read if it is not that.
    #[inline]
    fn plain_string(&mut self) -> Option<&'a str> {
        let rest = self.0.strip_prefix('"')?;
        let (text, rest) = rest.split_at_checked(plain_length(rest.as_bytes()))?;
        self.0 = rest.strip_prefix('"')?;
        Some(text)
    }

    fn string(&mut self) -> Option<&'a str> {
        self.expect("\"")?;
        let text = self.take(memchr::memchr2(b'"', b'\\', self.0.as_bytes())?)?;
        self.expect("\"").map(|()| text)
    }

    /// One with no exponent. Whether digits follow its point is for the caller to check.
    #[inline]
    fn number(&mut self) -> Option<&'a str> {
        let text = self.take(
            self.0
                .bytes()
                .position(|byte| !matches!(byte, b'-' | b'.' | b'0'..=b'9'))?,
        )?;
        let has_a_leading_zero = matches!(
            text.trim_start_matches('-').as_bytes(),
            [b'0', b'0'..=b'9', ..]
        );
        (!has_a_leading_zero).then_some(text)
    }

    #[inline]
    fn take(&mut self, bytes: usize) -> Option<&'a str> {
        let taken;
        (taken, self.0) = self.0.split_at_checked(bytes)?;
        Some(taken)
    }
}

/// How many bytes at the start are printable ASCII, and no quote or backslash.
///
/// It takes eight at a time. The texts are too short to repay a call to `memchr`.
#[inline]
fn plain_length(bytes: &[u8]) -> usize {
    const EACH: u64 = u64::from_le_bytes([1; 8]);
    let (words, tail) = bytes.as_chunks();
    for (index, word) in words.iter().enumerate() {
        let word = u64::from_le_bytes(*word);
        // Each sets the top bit of such a byte. A borrow or a carry can spoil only the bytes after it.
        let below = |word: u64, bound: u8| word.wrapping_sub(EACH * u64::from(bound));
        let equal = |byte: u8| below(word ^ (EACH * u64::from(byte)), 1);
        let odd = (word | word.wrapping_add(EACH) | below(word, b' ') | equal(b'"') | equal(b'\\'))
            & (EACH << 7);
        if odd != 0 {
            return 8 * index + odd.trailing_zeros() as usize / 8;
        }
    }
    let is_plain = |byte: &&u8| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\');
    8 * words.len() + tail.iter().take_while(is_plain).count()
}
