//! Turns a file's bytes into UTF-8.

use std::io::{self, BufRead, BufReader, Cursor, Read};

pub use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

/// UTF-8 that has not been validated, so that a reader can name the line of a bad byte.
pub type Text = Box<dyn BufRead + Send>;

const BUFFER_BYTES: usize = 1 << 16;

/// Unpacks gzip and decodes. A byte order mark decides the encoding, then `encoding`, and else it is UTF-8.
pub fn decode(
    bytes: impl Read + Send + 'static,
    encoding: Option<&'static Encoding>,
) -> io::Result<Text> {
    // Decoding UTF-8 would put U+FFFD in place of bad bytes, and so change an id in silence.
    let encoding = encoding.filter(|encoding| *encoding != encoding_rs::UTF_8);
    let text = DecodeReaderBytesBuilder::new()
        .encoding(encoding)
        .bom_override(true)
        .utf8_passthru(encoding.is_none())
        .strip_bom(true)
        .build(unpack(bytes)?);
    Ok(match encoding {
        Some(encoding) => Box::new(BufReader::with_capacity(
            BUFFER_BYTES,
            Decoded {
                text,
                encoding,
                last: [0; 3],
            },
        )),
        None => Box::new(BufReader::with_capacity(BUFFER_BYTES, text)),
    })
}

/// The first four bytes, which tell the kind of file since a pipe has no name, and then the whole file.
pub(crate) fn peek_magic<R: Read>(mut bytes: R) -> io::Result<(Vec<u8>, impl Read + use<R>)> {
    let mut magic = Vec::new();
    bytes.by_ref().take(4).read_to_end(&mut magic)?;
    Ok((magic.clone(), Cursor::new(magic).chain(bytes)))
}

fn unpack(bytes: impl Read + Send + 'static) -> io::Result<Box<dyn Read + Send>> {
    let (magic, bytes) = peek_magic(bytes)?;
    match magic[..] {
        [0x1F, 0x8B, ..] => Ok(Box::new(Gzip(MultiGzDecoder::new(bytes)))),
        [b'P', b'K', 3, 4] => Err(io::Error::other(
            "it is a workbook or a zip archive, and no text",
        )),
        [0xD0, 0xCF, 0x11, 0xE0] => Err(io::Error::other(
            "it is an .xls workbook, or one with a password; save it as .xlsx with none, or as CSV",
        )),
        _ => Ok(Box::new(bytes)),
    }
}

/// Finds an encoding by any of the labels that browsers know.
pub fn encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or("expected an encoding such as windows-1252, shift_jis or utf-16le")
}

/// Fails at U+FFFD, which the decoder puts in place of bytes that the stated encoding does not have.
struct Decoded<R> {
    text: R,
    encoding: &'static Encoding,
    last: [u8; 3],
}

impl<R: Read> Read for Decoded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.text.read(buffer)?;
        for &byte in &buffer[..count] {
            self.last = [self.last[1], self.last[2], byte];
            if self.last == "\u{fffd}".as_bytes() {
                let why = format!(
                    "it has bytes that are no text in {}; name another encoding",
                    self.encoding.name()
                );
                return Err(io::Error::new(io::ErrorKind::InvalidData, why));
            }
        }
        Ok(count)
    }
}

/// Adds the cause to flate2's errors, which do not mention gzip.
struct Gzip<R>(MultiGzDecoder<R>);

impl<R: Read> Read for Gzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| {
            io::Error::new(
                error.kind(),
                format!("the gzip data is damaged or cut short: {error}"),
            )
        })
    }
}

/// A small file's text, with every line end as LF. The error is the line of the first byte that is not UTF-8.
pub fn whole_text(bytes: &[u8]) -> Result<String, usize> {
    let text = str::from_utf8(bytes).map_err(|error| {
        let good = &bytes[..error.valid_up_to()];
        good.split(|byte| *byte == b'\n').count()
    })?;
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}
