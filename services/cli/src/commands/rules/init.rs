use std::{fs::File, io::Write, path::PathBuf};

use anyhow::{Context, Result};
use tollgate_engine::book::STARTER;

use crate::output;

/// Write a commented overlay to start from
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tollgate rules init rules.toml")]
pub(crate) struct Init {
    /// Where to write it; a file that exists is left alone [default: standard output]
    file: Option<PathBuf>,
}

impl Init {
    pub(super) fn run(self) -> Result<()> {
        let Some(path) = self.file.filter(|path| path.as_os_str() != "-") else {
            return Ok(output::line(STARTER.trim_end())?);
        };
        let written = File::create_new(&path).and_then(|mut file| file.write_all(STARTER.as_bytes()));
        written.with_context(|| format!("cannot write {}", path.display()))
    }
}
