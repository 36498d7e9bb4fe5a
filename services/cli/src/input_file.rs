//! The files that commands read.

use std::{
    fs::{File, Metadata},
    io::{self, BufReader, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use tollgate_files::{DecimalMark, Encoding, Events, Format, Quotes};

/// What `eval`, `publish` and `import` read.
#[derive(clap::Args)]
pub(crate) struct EventFile {
    /// One event, a JSON array, JSON Lines or CSV, gzipped or not, or an .xlsx workbook; `-` is standard input
    file: PathBuf,
    /// The encoding of a file that is not UTF-8 and has no byte order mark, such as windows-1252
    #[arg(long, value_name = "NAME", value_parser = tollgate_files::encoding)]
    encoding: Option<&'static Encoding>,
    /// Whether numbers in CSV are like 1,234.5 (`point`) or 1.234,5 (`comma`) [default: what
    /// the file shows]
    #[arg(long, value_name = "MARK")]
    decimal: Option<DecimalMark>,
    /// Whether quotes enclose cells (`csv`), or are part of the text as psql and MySQL write it
    /// (`text`) [default: what the file shows]
    #[arg(long, value_name = "MEANING")]
    quotes: Option<Quotes>,
    /// The sheet to read, where several of a workbook's have a table
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
}

impl EventFile {
    pub(crate) fn open(&self) -> Result<impl Read + Send + use<>> {
        open(&self.file)
    }

    pub(crate) fn folder(&self) -> Option<&Path> {
        Some(self.file.as_path()).filter(|path| path.is_dir())
    }

    /// This is apart from [`Self::open`], since it blocks until the first line arrives.
    pub(crate) fn events(&self, bytes: impl Read + Send + 'static) -> Result<Events> {
        tollgate_files::events(bytes, &self.format()).with_context(|| self.cannot_read())
    }

    pub(crate) fn format(&self) -> Format {
        Format {
            encoding: self.encoding,
            decimal: self.decimal,
            quotes: self.quotes,
            sheet: self.sheet.clone(),
        }
    }

    /// The file's size, or `None` for a pipe.
    pub(crate) fn bytes(&self) -> Option<u64> {
        self.file
            .metadata()
            .ok()
            .filter(Metadata::is_file)
            .map(|file| file.len())
    }

    /// On some systems, `/dev/stdin` opens where the last reader stopped.
    pub(crate) fn can_be_read_twice(&self) -> bool {
        self.bytes().is_some() && self.file != Path::new("-") && !self.file.starts_with("/dev")
    }

    pub(crate) fn cannot_read(&self) -> String {
        format!("cannot read {}", self.file.display())
    }
}

/// `-` is standard input.
pub(crate) fn open(path: &Path) -> Result<BufReader<Box<dyn Read + Send>>> {
    ensure!(
        !path.is_dir(),
        "cannot read {}: it is a folder",
        path.display()
    );
    let source: Box<dyn Read + Send> = match path.to_str() {
        Some("-") => Box::new(io::stdin()),
        _ => Box::new(File::open(path).with_context(|| format!("cannot read {}", path.display()))?),
    };
    Ok(BufReader::with_capacity(1 << 16, source))
}
