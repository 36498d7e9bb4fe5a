//! Files in the plugins' formats become books, and what those pay is checked in the pipeline that `eval` runs.
#![cfg(test)]

mod jobs;
mod template;
mod worth;

use std::fs;

use tollgate_minecraft::Converted;

/// Converts a folder with these files in it.
fn convert(files: &[(&str, impl AsRef<[u8]>)]) -> Result<Converted, String> {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    tollgate_minecraft::convert(&[folder.path().into()])
}

/// Whether one note has both.
#[track_caller]
fn assert_noted(converted: &Converted, remark: &str, place: &str) {
    let is_it = |note: &String| note.contains(remark) && note.contains(place);
    assert!(converted.notes.iter().any(is_it), "{:#?}", converted.notes);
}
