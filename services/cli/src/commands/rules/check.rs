use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;
use tollgate_engine::book::OverlayError;

use super::{Base, lay};
use crate::output;

/// Say whether an overlay gives a book that can work, and if not, at which line it fails
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tollgate rules check rules.toml --world main")]
pub(crate) struct Check {
    /// A TOML overlay; `-` is standard input
    file: PathBuf,
    /// Print the verdict as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    base: Base,
}

impl Check {
    pub(super) async fn run(self) -> Result<()> {
        let base = self.base.book().await?;
        let laid = lay(&self.file, &base);
        if let Some(error) = laid.as_ref().err().filter(|_| self.json) {
            let (key, line) = error
                .downcast_ref::<OverlayError>()
                .map_or((None, None), |report| (report.key.as_ref(), report.line));
            output::json(
                &json!({ "ok": false, "key": key, "line": line, "error": error.to_string() }),
            )?;
        }
        let changes = base.changes_to(&laid?.1).len();
        Ok(match self.json {
            true => output::json(&json!({ "ok": true, "changes": changes })),
            false => output::line(format_args!(
                "ok: the book can work; values changed: {changes}"
            )),
        }?)
    }
}
