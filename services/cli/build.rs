//! Names the build by its source, so that no snapshot outlives a change to the code that folded it.

use std::{
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    io,
    path::{Path, PathBuf},
};

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    // Outside the workspace the other crates are published ones, which the version names.
    let workspace = Path::new("../..");
    if workspace.join("libs").is_dir() {
        let crates = [
            vec![workspace.join("events")],
            sorted(&workspace.join("libs"))?,
            sorted(&workspace.join("services"))?,
        ];
        let sources = crates.concat().into_iter().map(|folder| folder.join("src"));
        for path in sources
            .chain([workspace.join("Cargo.lock")])
            .filter(|path| path.exists())
        {
            println!("cargo::rerun-if-changed={}", path.display());
            hash(&path, &mut hasher)?;
        }
    }
    let version = env!("CARGO_PKG_VERSION");
    println!(
        "cargo::rustc-env=TOLLGATE_BUILD={version}+{:016x}",
        hasher.finish()
    );
    Ok(())
}

fn hash(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_dir() {
        return sorted(path)?.iter().try_for_each(|path| hash(path, hasher));
    }
    fs::read(path)?.hash(hasher);
    Ok(())
}

fn sorted(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = entries.collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}
