//! Files that appear whole or not at all.

use std::{fs::File, path::Path};

use anyhow::{Context, Result, ensure};

/// Writes under another name until it is whole, so that a failure leaves an earlier file as it was.
pub(crate) async fn replace<T>(
    path: &Path,
    write: impl AsyncFnOnce(&mut File) -> Result<T>,
) -> Result<T> {
    let cannot = || format!("cannot write {}", path.display());
    // Renaming over a device or a pipe would destroy it.
    ensure!(
        path.metadata().ok().is_none_or(|found| found.is_file()),
        "{}: it is not a regular file",
        cannot()
    );
    let folder = std::path::absolute(path)?
        .parent()
        .with_context(cannot)?
        .to_owned();
    let mut draft = tempfile::NamedTempFile::new_in(&folder).with_context(cannot)?;
    let written = write(draft.as_file_mut()).await?;
    draft.as_file().sync_all().with_context(cannot)?;
    draft.persist(path).with_context(cannot)?;
    File::open(folder)
        .and_then(|folder| folder.sync_all())
        .with_context(cannot)?;
    Ok(written)
}
