//! A backup's bytes: a line with its format, then entries, then the hash of all that came before.
//!
//! An entry is a line of JSON. A message's is followed by the message itself.

use std::io::{self, BufRead, Read, Write};

use serde::{Deserialize, Serialize};
use tollgate_events::write_line;
use tollgate_log::{Message, Partition};

use super::Error;

const FORMAT: u32 = 1;
const MAX_LINE_BYTES: u64 = 64 * 1024;
/// The most that any NATS server takes.
const MAX_MESSAGE_BYTES: u64 = 64 * 1024 * 1024;

#[derive(Serialize, Deserialize)]
struct Opening {
    tollgate_backup: u32,
}

/// Which log the messages that follow are of.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum LogName {
    Control,
    Partition { partition: Partition, log: String },
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Line {
    Log(LogName),
    Message { bytes: u64, marked: bool },
    Name { key: String, name: String },
    End { hash: String },
}

pub(super) enum FileEntry {
    Log(LogName),
    Message(Message),
    Name { key: String, name: String },
}

pub(super) struct Writer<W> {
    out: W,
    hasher: blake3::Hasher,
}

pub(super) struct Reader<R> {
    source: R,
    hasher: blake3::Hasher,
}

impl<W: Write> Writer<W> {
    pub(super) fn new(out: W) -> io::Result<Self> {
        let mut writer = Self {
            out,
            hasher: blake3::Hasher::new(),
        };
        writer.line(&Opening {
            tollgate_backup: FORMAT,
        })?;
        Ok(writer)
    }

    pub(super) fn write(&mut self, entry: FileEntry) -> io::Result<()> {
        match entry {
            FileEntry::Log(source) => self.line(&Line::Log(source)),
            FileEntry::Name { key, name } => self.line(&Line::Name { key, name }),
            FileEntry::Message(Message {
                payload,
                marked_as_commit,
            }) => {
                self.line(&Line::Message {
                    bytes: payload.len() as u64,
                    marked: marked_as_commit,
                })?;
                self.bytes(&payload)
            }
        }
    }

    pub(super) fn finish(mut self) -> io::Result<()> {
        self.line(&Line::End {
            hash: self.hasher.finalize().to_string(),
        })?;
        self.out.flush()
    }

    fn line(&mut self, value: &impl Serialize) -> io::Result<()> {
        let mut line = Vec::new();
        write_line(&mut line, value);
        self.bytes(&line)
    }

    fn bytes(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.hasher.update(bytes);
        self.out.write_all(bytes)
    }
}

impl<R: BufRead> Reader<R> {
    pub(super) fn new(source: R) -> Result<Self, Error> {
        let mut reader = Self {
            source,
            hasher: blake3::Hasher::new(),
        };
        match serde_json::from_slice(&reader.line()?) {
            Ok(Opening {
                tollgate_backup: FORMAT,
            }) => Ok(reader),
            Ok(Opening {
                tollgate_backup: format,
            }) => Err(Error::Refused(format!(
                "the backup has format {format}, and this build reads {FORMAT}; upgrade Tollgate"
            ))),
            Err(_) => Err(Error::Refused(
                "this is no Tollgate backup; if it is compressed, unpack it first".into(),
            )),
        }
    }

    /// `None` at the end, once the hash has been found right.
    pub(super) fn next(&mut self) -> Result<Option<FileEntry>, Error> {
        let damaged = |how: &str| Error::Refused(format!("the backup is damaged: {how}"));
        let so_far = self.hasher.finalize().to_string();
        let line = self.line()?;
        let line = serde_json::from_slice(&line).map_err(|_| {
            damaged(if line.ends_with(b"\n") {
                "an entry cannot be read"
            } else {
                "it is cut short"
            })
        })?;
        Ok(Some(match line {
            Line::Log(source) => FileEntry::Log(source),
            Line::Name { key, name } => FileEntry::Name { key, name },
            Line::Message { bytes, marked } => {
                let mut payload = Vec::new();
                (&mut self.source)
                    .take(bytes.min(MAX_MESSAGE_BYTES))
                    .read_to_end(&mut payload)?;
                if payload.len() as u64 != bytes {
                    return Err(damaged("it is cut short"));
                }
                self.hasher.update(&payload);
                FileEntry::Message(Message {
                    payload: payload.into(),
                    marked_as_commit: marked,
                })
            }
            Line::End { hash } if hash == so_far => return Ok(None),
            Line::End { .. } => return Err(damaged("its bytes do not match its hash")),
        }))
    }

    pub(super) fn bytes_read(&self) -> u64 {
        self.hasher.count()
    }

    fn line(&mut self) -> io::Result<Vec<u8>> {
        let mut line = Vec::new();
        (&mut self.source)
            .take(MAX_LINE_BYTES)
            .read_until(b'\n', &mut line)?;
        self.hasher.update(&line);
        Ok(line)
    }
}
