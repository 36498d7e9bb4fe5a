//! Values that wait in a temporary file, so that a file of any size can be read to its end first.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, BufWriter, Seek, Write},
    marker::PhantomData,
};

use serde::{Serialize, de::DeserializeOwned};

const BUFFER_BYTES: usize = 1 << 16;

/// The file has no name, and so goes with the process.
pub struct Spool<T>(BufWriter<File>, PhantomData<T>);

impl<T: Serialize + DeserializeOwned> Spool<T> {
    pub fn new() -> io::Result<Self> {
        let file = tempfile::tempfile().map_err(in_temporary_file)?;
        Ok(Self(
            BufWriter::with_capacity(BUFFER_BYTES, file),
            PhantomData,
        ))
    }

    pub fn push(&mut self, value: &T) -> io::Result<()> {
        serde_json::to_writer(&mut self.0, value)
            .map_err(io::Error::from)
            .and_then(|()| self.0.write_all(b"\n"))
            .map_err(in_temporary_file)
    }

    /// From the start, once all is pushed. Readers share one place in the file, so each must end before the next.
    pub fn read(&mut self) -> io::Result<impl Iterator<Item = io::Result<T>> + use<T>> {
        self.0.rewind().map_err(in_temporary_file)?;
        let file = BufReader::with_capacity(BUFFER_BYTES, self.0.get_ref().try_clone()?);
        Ok(file.lines().map(|line| Ok(serde_json::from_str(&line?)?)))
    }
}

pub(crate) fn in_temporary_file(error: io::Error) -> io::Error {
    let folder = std::env::temp_dir();
    io::Error::other(format!(
        "cannot write a temporary file in {}, which TMPDIR sets: {error}",
        folder.display()
    ))
}
