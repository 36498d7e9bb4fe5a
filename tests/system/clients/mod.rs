//! The files that `publish` and `eval` take.

mod files;
