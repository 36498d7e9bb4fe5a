//! From the plugins' files to one overlay, in TOML.

use std::path::{Path, PathBuf};

use tollgate_engine::book::MINECRAFT_COMMON;
use tollgate_events::diagnose::printable;

use crate::{jobs::Jobs, notes::Notes, worth::Worth, yaml};

const MAX_FILES: usize = 1000;
/// What is read of a plugin's own folder, beside the folder `jobs` in it.
const KNOWN_FILES: [&str; 5] = [
    "jobConfig.yml",
    "generalConfig.yml",
    "restrictedBlocks.yml",
    "schedule.yml",
    "worth.yml",
];

pub struct Converted {
    pub toml: String,
    pub jobs: usize,
    /// Of all the jobs' rows.
    pub rows: usize,
    pub rows_carried: usize,
    pub prices: usize,
    /// What was not carried over, or not exactly.
    pub notes: Vec<String>,
}

/// Each path is a file, a folder of job files, or a plugin's own folder. The error names the file that is at fault.
pub fn convert(paths: &[PathBuf]) -> Result<Converted, String> {
    let mut notes = Notes::default();
    let mut jobs = Jobs::default();
    let mut worth = Worth::default();
    for path in paths {
        for file in files_at(path)? {
            let named = |why| format!("{}: {why}", file.display());
            let text = yaml::text_of(&file).map_err(named)?;
            let root = yaml::parse(&text).map_err(named)?;
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            for (key, line) in yaml::overridden_keys(&text) {
                notes.add(
                    "keys that come again further down, where the plugin takes the last",
                    format!("{key} ({name}:{line})"),
                );
            }
            if let Some(prices) = root.get("worth") {
                for (key, node) in root
                    .entries()
                    .filter(|(key, _)| !key.eq_ignore_ascii_case("worth"))
                {
                    notes.add(
                        "keys outside `worth`",
                        format!("{key} ({name}:{})", node.line),
                    );
                }
                worth.add(&name, prices, &mut notes);
            } else if !jobs.add(&name, &root, &mut notes) {
                notes.add("no jobs and no prices are in", name);
            }
        }
    }
    if jobs.is_empty() && worth.count() == 0 {
        let paths = Vec::from_iter(paths.iter().map(|path| path.display().to_string()));
        let found = String::from_iter(notes.lines().iter().map(|line| format!("\n{line}")));
        return Err(format!(
            "no Jobs Reborn job and no EssentialsX price is in {}{found}",
            printable(&paths.join(" or "))
        ));
    }
    let mut body = String::new();
    let mut rows_carried = 0;
    if !jobs.is_empty() {
        body += "remove = [\"actions\", \"professions\", \"ranks\"]\n\n";
        body += MINECRAFT_COMMON;
        rows_carried = jobs.write(&mut body, &mut notes);
    }
    worth.write(&mut body);
    let notes = notes.lines();
    let mut toml = String::from("## Made by `tollgate rules import`.\n");
    if !notes.is_empty() {
        toml += "## What was not carried over as it was:\n";
        toml.extend(notes.iter().map(|note| format!("## - {note}\n")));
    }
    Ok(Converted {
        toml: format!("{toml}\n{}", body.trim_start()),
        jobs: jobs.count(),
        rows: jobs.rows(),
        rows_carried,
        prices: worth.count(),
        notes,
    })
}

fn files_at(path: &Path) -> Result<Vec<PathBuf>, String> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let jobs = path.join("jobs");
    let has_job_folder = jobs.is_dir();
    let is_plugins_own = has_job_folder
        || ["generalConfig.yml", "config.yml"]
            .iter()
            .any(|name| path.join(name).is_file());
    if !is_plugins_own {
        return yaml::files_in(path, MAX_FILES);
    }
    // Jobs reads `jobConfig.yml` only until it has moved its jobs to the folder.
    let known = KNOWN_FILES[usize::from(has_job_folder)..]
        .iter()
        .map(|name| path.join(name));
    let mut files = Vec::from_iter(known.filter(|file| file.is_file()));
    if has_job_folder {
        files.extend(yaml::files_in(&jobs, MAX_FILES)?);
    }
    Ok(files)
}
