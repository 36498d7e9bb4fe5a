//! Where package managers put the servers. Often that is not on an ordinary user's PATH.

use std::{
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};

const HOMEBREW_PREFIXES: [&str; 3] = ["/opt/homebrew", "/usr/local", "/home/linuxbrew/.linuxbrew"];

/// Every executable called `name`: those on the PATH, then those in `elsewhere`.
pub(crate) fn find_all(name: &str, elsewhere: Vec<PathBuf>) -> Vec<PathBuf> {
    let on_path: Vec<_> =
        std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
    let candidates = on_path
        .into_iter()
        .chain(elsewhere)
        .map(|folder| folder.join(name));
    candidates
        .filter(|path| is_executable(path))
        .filter_map(|path| std::path::absolute(path).ok())
        .collect()
}

pub(crate) fn is_executable(path: &Path) -> bool {
    path.metadata()
        .is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

pub(crate) fn nats_folders() -> Vec<PathBuf> {
    let homebrew = HOMEBREW_PREFIXES.map(|prefix| Path::new(prefix).join("bin"));
    ["/usr/sbin".into(), "/usr/local/sbin".into()]
        .into_iter()
        .chain(homebrew)
        .collect()
}

/// The folders where packagers put Postgres's programs, each packager's in reverse order of name.
pub(crate) fn postgres_folders() -> Vec<PathBuf> {
    let homebrew = HOMEBREW_PREFIXES.map(|prefix| (Path::new(prefix).join("opt"), "postgresql"));
    let families = [
        ("/usr/lib/postgresql".into(), ""),
        ("/usr".into(), "pgsql-"),
    ]
    .into_iter()
    .chain(homebrew);
    let versions = families.flat_map(|(parent, prefix): (PathBuf, _)| {
        let entries = parent.read_dir().into_iter().flatten().flatten();
        let versions =
            entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix));
        let mut folders: Vec<_> = versions.map(|entry| entry.path().join("bin")).collect();
        folders.sort_by(|first, second| second.cmp(first));
        folders
    });
    versions.collect()
}

/// The first dotted number that `binary --version` prints.
pub(crate) fn version(binary: &Path) -> Result<Vec<u32>> {
    let output = Command::new(binary)
        .arg("--version")
        .output()
        .with_context(|| format!("cannot run {}", binary.display()))?;
    let said = String::from_utf8_lossy(&output.stdout);
    let from_number = said.trim_start_matches(|c: char| !c.is_ascii_digit());
    let number = from_number
        .split(|c: char| !c.is_ascii_digit() && c != '.')
        .next()
        .unwrap_or_default();
    let version: Vec<u32> = number
        .split('.')
        .map_while(|part| part.parse().ok())
        .collect();
    ensure!(
        !version.is_empty(),
        "`{} --version` printed no version",
        binary.display()
    );
    Ok(version)
}
