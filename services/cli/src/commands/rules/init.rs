use std::{fs::File, io::Write, path::PathBuf};

use anyhow::{Context, Result};
use tollgate_engine::book::{STARTER, TEMPLATES};

use crate::output;

/// Write a commented overlay to start from
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tollgate rules init rules.toml --template minecraft")]
pub(crate) struct Init {
    /// Where to write it; a file that exists is left alone [default: standard output]
    file: Option<PathBuf>,
    /// Start from a kind of game
    #[arg(long, value_name = "NAME", value_parser = TEMPLATES.map(|(name, _)| name))]
    template: Option<String>,
}

impl Init {
    pub(super) fn run(self) -> Result<()> {
        let template = TEMPLATES
            .iter()
            .find(|(name, _)| Some(*name) == self.template.as_deref());
        let text = template.map_or(STARTER, |(_, text)| text);
        write_new(self.file, text)
    }
}

/// To standard output where there is no file. A file that exists may hold a designer's work, and is left alone.
pub(super) fn write_new(file: Option<PathBuf>, text: &str) -> Result<()> {
    let Some(path) = file.filter(|path| path.as_os_str() != "-") else {
        return Ok(output::line(text.trim_end())?);
    };
    let written = File::create_new(&path).and_then(|mut file| file.write_all(text.as_bytes()));
    written.with_context(|| format!("cannot write {}", path.display()))
}
