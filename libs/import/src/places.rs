//! Where a row is, for messages.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use tollgate_events::diagnose::printable;

/// A row goes by its line. In a folder it goes by its file's place, from 1.
#[derive(Clone, Default)]
pub struct Places {
    pub(crate) files: Arc<[PathBuf]>,
}

impl Places {
    /// Lists an EssentialsX `userdata` folder.
    pub fn in_folder(folder: &Path) -> Result<Self, String> {
        let files = tollgate_minecraft::userdata::files(folder)?;
        Ok(Self {
            files: files.into(),
        })
    }

    pub fn name(&self, line: u64) -> String {
        let file = self.files.get(line.wrapping_sub(1) as usize);
        match file.and_then(|file| file.file_name()) {
            Some(name) => printable(&name.to_string_lossy()),
            None => format!("line {line}"),
        }
    }
}
