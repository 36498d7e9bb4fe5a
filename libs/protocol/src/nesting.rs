//! Counts the brackets outside strings. serde_json does not say how deep a value is.

use tollgate_events::limits::NESTING;

#[derive(Default)]
pub(crate) struct Nesting {
    pub(crate) depth: usize,
    pub(crate) in_string: bool,
    escaped: bool,
}

impl Nesting {
    pub(crate) fn push(&mut self, byte: u8) {
        let escaped = std::mem::take(&mut self.escaped);
        match (byte, self.in_string) {
            // No JSON string holds a line end, so a missing quote spoils only its own line.
            (b'\n' | b'\r', _) => self.in_string = false,
            _ if escaped => {}
            (b'\\', true) => self.escaped = true,
            (b'"', _) => self.in_string = !self.in_string,
            (b'{' | b'[', false) => self.depth += 1,
            (b'}' | b']', false) => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
    }
}

/// The depth of `json`, if that is over the limit.
pub(crate) fn excess_depth(json: &[u8]) -> Option<usize> {
    // Few events have enough brackets to need the slower count.
    memchr::memchr2_iter(b'{', b'[', json).nth(NESTING)?;
    let mut nesting = Nesting::default();
    let depths = json.iter().map(|byte| {
        nesting.push(*byte);
        nesting.depth
    });
    depths.max().filter(|depth| *depth > NESTING)
}
