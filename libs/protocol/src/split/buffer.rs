//! Input that can be looked at before it is consumed, and that knows its line.

use std::io::{self, BufRead, Read};

const READ_BYTES: usize = 1 << 16;
const BYTE_ORDER_MARK: [u8; 3] = [0xEF, 0xBB, 0xBF];

pub(super) struct Buffer<R> {
    reader: R,
    bytes: Vec<u8>,
    /// How many of `bytes` are consumed.
    start: usize,
    offset: u64,
    line: u64,
    indent: usize,
    after_carriage_return: bool,
    /// A terminal would wait for more if it were read again after its end.
    ended: bool,
}

impl<R: BufRead> Buffer<R> {
    pub(super) fn new(reader: R) -> Self {
        Self {
            reader,
            bytes: Vec::new(),
            start: 0,
            offset: 0,
            line: 1,
            indent: 0,
            after_carriage_return: false,
            ended: false,
        }
    }

    /// How many bytes have been consumed.
    pub(super) fn offset(&self) -> u64 {
        self.offset
    }

    /// From 1. LF, CRLF and CR each end a line.
    pub(super) fn line(&self) -> u64 {
        self.line
    }

    /// How many spaces and tabs have been skipped on this line.
    pub(super) fn indent(&self) -> usize {
        self.indent
    }

    /// What has been read and not consumed.
    pub(super) fn unread(&self) -> &[u8] {
        &self.bytes[self.start..]
    }

    /// The byte that is `index` ahead, or `None` if the input ends before it.
    pub(super) fn peek(&mut self, index: usize) -> io::Result<Option<u8>> {
        while index >= self.unread().len() && !self.ended {
            self.fill()?;
        }
        Ok(self.unread().get(index).copied())
    }

    /// Reads on from here, and consumes nothing.
    pub(super) fn lookahead(&mut self) -> impl Read {
        Lookahead {
            buffer: self,
            index: 0,
        }
    }

    /// Consumes a JSON value of `len` bytes, which have been peeked at.
    pub(super) fn take(&mut self, len: usize) -> Vec<u8> {
        let value = self.unread()[..len].to_vec();
        for index in memchr::memchr2_iter(b'\n', b'\r', &value) {
            self.line += u64::from(!value[..=index].ends_with(b"\r\n"));
            self.indent = 0;
        }
        self.after_carriage_return = false;
        self.start += len;
        self.offset += len as u64;
        value
    }

    /// Consumes one byte, which has been peeked at.
    pub(super) fn skip_byte(&mut self) {
        let byte = self.bytes[self.start];
        match byte {
            b'\n' if self.after_carriage_return => {}
            b'\n' | b'\r' => {
                self.line += 1;
                self.indent = 0;
            }
            b' ' | b'\t' => self.indent += 1,
            _ => {}
        }
        self.after_carriage_return = byte == b'\r';
        self.start += 1;
        self.offset += 1;
    }

    /// Returns the first byte after the whitespace. Files that were joined have a byte order mark at each seam, so
    /// those are skipped too.
    pub(super) fn skip_whitespace(&mut self) -> io::Result<Option<u8>> {
        loop {
            match self.peek(0)? {
                Some(byte) if byte.is_ascii_whitespace() => self.skip_byte(),
                Some(0xEF) if self.peek(2)?.is_some() && self.unread()[..3] == BYTE_ORDER_MARK => {
                    BYTE_ORDER_MARK.iter().for_each(|_| self.skip_byte());
                }
                other => return Ok(other),
            }
        }
    }

    fn fill(&mut self) -> io::Result<()> {
        // Waiting until half is consumed keeps the cost of moving the rest linear.
        if self.start >= self.bytes.len() / 2 {
            self.bytes.drain(..self.start);
            self.start = 0;
        }
        let more = match self.reader.fill_buf() {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => return Ok(()),
            more => more?,
        };
        let len = more.len().min(READ_BYTES);
        self.bytes.extend_from_slice(&more[..len]);
        self.reader.consume(len);
        self.ended = len == 0;
        Ok(())
    }
}

struct Lookahead<'a, R> {
    buffer: &'a mut Buffer<R>,
    index: usize,
}

impl<R: BufRead> Read for Lookahead<'_, R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.buffer.peek(self.index)?;
        let len = (&self.buffer.unread()[self.index..]).read(out)?;
        self.index += len;
        Ok(len)
    }
}
